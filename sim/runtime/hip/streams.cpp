// HIP's stream and event calls. Work runs in the order of the calls, so every stream is always idle.
#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {
namespace {

ihipEvent_t& event_of(const Session& session, hipEvent_t event) {
  if (!session.events.contains(event)) refuse(hipErrorInvalidHandle, "the event does not exist");
  return *event;
}

f64 recorded_seconds(const Session& session, hipEvent_t handle) {
  const ihipEvent_t& event = event_of(session, handle);
  if ((event.flags & hipEventDisableTiming) != 0) refuse(hipErrorInvalidHandle, "the event was made without timing");
  if (!event.recorded_seconds) refuse(hipErrorInvalidHandle, "the event was never recorded");
  return *event.recorded_seconds;
}

template <class Object>
void create(std::map<Object*, std::unique_ptr<Object>>& objects, Object** handle, unsigned flags) {
  auto object = std::make_unique<Object>(Object{.flags = flags});
  required(handle) = object.get();
  objects[*handle] = std::move(object);
}

}  // namespace

void check_stream(const Session& session, hipStream_t stream) {
  if (stream == nullptr || stream == hipStreamPerThread || session.streams.contains(stream)) return;
  refuse(hipErrorInvalidHandle, "the stream does not exist");
}

extern "C" {

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call([&](Session& session) { create(session.streams, stream, flags); });
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int /*priority*/) {
  return hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return call([&](Session& session) {
    check_stream(session, stream);
    required(flags) = session.streams.contains(stream) ? stream->flags : hipStreamDefault;
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return call([&](Session& session) {
    if (session.streams.erase(stream) == 0) refuse(hipErrorInvalidHandle, "the stream does not exist");
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return call([&](Session& session) { check_stream(session, stream); });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return call([&](Session& session) { check_stream(session, stream); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  return call([&](Session& session) {
    check_stream(session, stream);
    event_of(session, event);
  });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned /*flags*/) {
  const hipError_t status = call([&](Session& session) {
    check_stream(session, stream);
    required(callback);
  });
  if (status == hipSuccess) callback(stream, hipSuccess, data);
  return status;
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  const hipError_t status = call([&](Session& session) {
    check_stream(session, stream);
    required(function);
  });
  if (status == hipSuccess) function(data);
  return status;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return call([&](Session& session) { create(session.events, event, flags); });
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventDestroy(hipEvent_t event) {
  return call([&](Session& session) { session.events.erase(&event_of(session, event)); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return call([&](Session& session) {
    check_stream(session, stream);
    ihipEvent_t& record = event_of(session, event);
    record.recorded_seconds = session.device.record_event();
  });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return call([&](Session& session) { event_of(session, event); });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return call([&](Session& session) { event_of(session, event); });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return call([&](Session& session) {
    const f64 seconds = recorded_seconds(session, stop) - recorded_seconds(session, start);
    required(milliseconds) = 1e3 * seconds;
    session.device.note_interval(seconds);
  });
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
