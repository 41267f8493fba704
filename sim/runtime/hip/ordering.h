// HIP's rules for the order of work. A stream's work runs in order. The null stream's also comes after the earlier work
// of every blocking stream, and before the later.
#pragma once

#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {

// These refuse a handle that is not one.
ihipStream_t& stream_of(Session& session, hipStream_t handle);
ihipEvent_t& event_of(const Session& session, hipEvent_t handle);

// Work that nothing later could overlap runs before its call returns. The rest runs when the host waits or polls, or
// once the host has stopped making calls.
bool runs_at_once(Session& session, hipStream_t stream);
WorkId submit(Session& session, hipStream_t stream, Work work);
void record(Session& session, hipEvent_t event, hipStream_t stream);

// What must be done for the stream to be idle.
std::vector<WorkId> last_work_of(Session& session, hipStream_t stream);

void wait(Session& session, WorkId id);
void wait_for_all(Session& session);
bool poll(Session& session, std::span<const WorkId> ids);  // Whether they are all done, after a moment if need be.
void finish_at_exit(Session& session);

}  // namespace lanewise::runtime::hip
