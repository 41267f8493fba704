#include "sim/runtime/hip/ordering.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>

#include "sim/exec/thread_name.h"
#include "sim/runtime/hip/host_watchers.h"
#include "sim/runtime/session.h"

namespace lanewise::runtime::hip {
namespace {

using namespace std::chrono_literals;

constexpr Address kLegacyStream = 1;  // HIP 6's hipStreamLegacy.

// The host may be waiting for a callback or watching pinned memory, which no call tells us. So after this long without
// a call, queued work runs anyway.
std::atomic<std::chrono::milliseconds> patience = 1000ms;

// The ends of the streams that have run unasked. If the host waits for them all before it submits more, their timing is
// what it would have been.
std::set<WorkId> run_unasked;

// Kernels that may wait for the host. Until they are done, no call may run work that it need not.
std::set<WorkId> host_watchers;

bool is_blocking(const ihipStream_t& stream) { return (stream.flags & hipStreamNonBlocking) == 0; }

std::vector<WorkId> last_work_of_all(const Session& session) {
  std::vector<WorkId> ids = {session.null_stream.last};
  for (const auto& [handle, stream] : session.streams) ids.push_back(stream->last);
  return ids;
}

// Returns whether there is more to run.
bool run_a_moment_unasked(Session& session) {
  for (const WorkId id : last_work_of_all(session)) {
    if (!session.device.is_done(id)) run_unasked.insert(id);
  }
  if (!session.device.is_idle()) session.device.poll();
  return !session.device.is_idle();
}

[[noreturn]] void watch_for_silence(Session& session) {
  exec::name_own_thread();
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  while (true) {
    const std::optional<u64> calls = calls_so_far();
    std::this_thread::sleep_for(patience.load());
    for (bool more = true; more && calls && calls_so_far() == calls;) {
      session::enter([&] { more = calls_so_far() == calls && run_a_moment_unasked(session); });
    }
  }
}

void start_watching(Session& session) {
  static std::once_flag started;
  std::call_once(started, [&] { std::thread(watch_for_silence, std::ref(session)).detach(); });
}

void admit_if_timing_may_vary(const Session& session, const Work& next) {
  for (const WorkId id : next.after) run_unasked.erase(id);
  if (run_unasked.empty()) return;
  run_unasked.clear();
  patience = 1ms;
  if (!session.device.overlaps_work()) return;
  session::say_once(
      "queued work ran because the program made no HIP call for a second, so how later work overlaps it may vary from "
      "run to run");
}

void keep_registered_memory_in_step(Session& session, Work& work) {
  if (session.registered.empty()) return;
  work.on_start = [&session] { session.registered.bring_into_step(); };
  work.on_end = [&session, step = std::move(work.on_end)] {
    if (step) step();
    session.registered.bring_into_step();
  };
}

}  // namespace

ihipStream_t& stream_of(Session& session, hipStream_t handle) {
  if (handle == nullptr || address_of(handle) == kLegacyStream) return session.null_stream;
  if (handle == hipStreamPerThread) {
    hipStream_t& own = session.thread_streams[std::this_thread::get_id()];
    if (own == nullptr) own = add_handle(session.streams, {});
    return *own;
  }
  if (!session.streams.contains(handle)) refuse(hipErrorInvalidHandle, "the stream does not exist");
  return *handle;
}

ihipEvent_t& event_of(const Session& session, hipEvent_t handle) {
  if (!session.events.contains(handle)) refuse(hipErrorInvalidHandle, "the event does not exist");
  return *handle;
}

bool runs_at_once(Session& session, hipStream_t stream) {
  if (!session.device.overlaps_work()) return true;
  while (!host_watchers.empty() && session.device.is_done(*host_watchers.begin())) {
    host_watchers.erase(host_watchers.begin());
  }
  return host_watchers.empty() && &stream_of(session, stream) == &session.null_stream &&
         std::ranges::all_of(session.streams, [](const auto& entry) { return is_blocking(*entry.second); });
}

std::vector<WorkId> last_work_of(Session& session, hipStream_t handle) {
  const ihipStream_t& stream = stream_of(session, handle);
  std::vector<WorkId> ids = {stream.last};
  if (&stream != &session.null_stream) return ids;
  for (const auto& [other_handle, other] : session.streams) {
    if (is_blocking(*other)) ids.push_back(other->last);
  }
  std::ranges::sort(ids);  // The handles' order is the host's.
  return ids;
}

WorkId submit(Session& session, hipStream_t handle, Work work) {
  ihipStream_t& stream = stream_of(session, handle);
  std::ranges::copy(last_work_of(session, handle), std::back_inserter(work.after));
  if (is_blocking(stream)) work.after.push_back(session.null_stream.last);
  admit_if_timing_may_vary(session, work);
  keep_registered_memory_in_step(session, work);
  const auto* launch = std::get_if<Work::Kernel>(&work.what);
  const isa::Kernel* watcher = launch != nullptr && may_watch_host(session, *launch) ? launch->kernel : nullptr;

  const WorkId id = stream.last = session.device.queue(std::move(work));
  if (watcher != nullptr && session.device.overlaps_work()) host_watchers.insert(id);
  const auto run = [&] { session.device.run_until_done_or_gated(id); };
  if (runs_at_once(session, handle)) watcher != nullptr ? explain_if_slow(*watcher, run) : run();
  if (!session.device.is_done(id)) start_watching(session);
  return id;
}

void record(Session& session, hipEvent_t event, hipStream_t stream) {
  event_of(session, event);
  const auto seconds = std::make_shared<f64>();
  const auto stamp = [&session, seconds] { *seconds = session.device.now_seconds(); };
  const WorkId id = submit(session, stream, {.what = Work::Event{}, .on_end = stamp});
  event_of(session, event).record = id;
  event->seconds = seconds;
}

void wait(Session& session, WorkId id) {
  session.device.wait(id);
  run_unasked.erase(id);
}

void wait_for_all(Session& session) {
  session.device.wait_for_all();
  run_unasked.clear();
}

bool poll(Session& session, std::span<const WorkId> ids) {
  const auto is_done = [&](WorkId id) { return session.device.is_done(id); };
  if (!std::ranges::all_of(ids, is_done)) session.device.poll();
  if (!std::ranges::all_of(ids, is_done)) return false;
  for (const WorkId id : ids) run_unasked.erase(id);
  return true;
}

// A callback that never returns, perhaps because it is what called exit, must not keep the program from ending.
void finish_at_exit(Session& session) {
  // The program may have freed what it registered, but queued kernels still need the mirrors.
  session.registered.forget();
  session.device.run_until_done_or_gated(session.device.queue({.after = last_work_of_all(session)}));
  session.device.fault_if_stuck();
}

}  // namespace lanewise::runtime::hip
