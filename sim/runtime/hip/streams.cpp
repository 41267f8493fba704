// HIP's stream and event calls.
#include <pthread.h>

#include <chrono>
#include <future>
#include <thread>

#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/session.h"

namespace lanewise::runtime::hip {
namespace {

using namespace std::chrono_literals;

// A callback has a thread of its own, and simulated time waits for it. One that takes over a second may be waiting for
// the program, so the device then goes on with other work.
class Callback {
 public:
  explicit Callback(std::function<void()> function) : task_(std::move(function)), ended_(task_.get_future()) {}

  bool has_ended() {
    const bool starts = task_.valid();
    if (starts) {
      std::thread thread(std::move(task_));
      pthread_setname_np(thread.native_handle(), "hip-callback");  // It must not pass for one of ours.
      thread.detach();
    }
    std::future_status status = {};
    session::step_aside([&, ended = ended_] { status = ended.wait_for(starts ? 1000ms : 1ms); });
    return status == std::future_status::ready;
  }

 private:
  std::packaged_task<void()> task_;
  std::shared_future<void> ended_;
};

void submit_callback(Session& session, hipStream_t stream, std::function<void()> function) {
  stream_of(session, stream);
  const auto callback = std::make_shared<Callback>(std::move(function));
  ++session.queued_callbacks;
  submit(session, stream, {.what = Work::Gate{[callback] { return callback->has_ended(); }}, .on_end = [&session] {
                             --session.queued_callbacks;
                           }});
}

void synchronize(Session& session, hipStream_t stream) {
  for (const WorkId id : last_work_of(session, stream)) wait(session, id);
}

// Not being ready is an answer, so it is neither printed nor kept as the last error.
hipError_t query(llvm::function_ref<std::vector<WorkId>(Session&)> awaited, const char* name = __builtin_FUNCTION()) {
  bool done = false;
  const hipError_t status = call([&](Session& session) { done = poll(session, awaited(session)); }, name);
  return status == hipSuccess && !done ? hipErrorNotReady : status;
}

f64 recorded_seconds(Session& session, hipEvent_t handle) {
  const ihipEvent_t event = event_of(session, handle);
  if ((event.flags & hipEventDisableTiming) != 0) refuse(hipErrorInvalidHandle, "the event was made without timing");
  if (!event.seconds) refuse(hipErrorInvalidHandle, "the event was never recorded");
  // On a real GPU the event may well be done by now, without the program having waited for it.
  wait(session, event.record);
  return *event.seconds;
}

}  // namespace

extern "C" {

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call([&](Session& session) {
    if ((flags & ~hipStreamNonBlocking) != 0) refuse(hipErrorInvalidValue, "{:#x} is not a stream's flag", flags);
    required(stream);
    *stream = add_handle(session.streams, {.flags = flags});
  });
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }

// There is one priority, to which any other is clamped.
hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int /*priority*/) {
  return hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return hipSuccess;
}

hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return call([&](Session& session) {
    stream_of(session, stream);
    required(priority) = 0;
  });
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return call([&](Session& session) {
    stream_of(session, stream);
    required(device) = 0;
  });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  hipDevice_t device = 0;
  return hipStreamGetDevice(stream, &device) == hipSuccess ? device : -1;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return call([&](Session& session) { required(flags) = stream_of(session, stream).flags; });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return call([&](Session& session) {
    if (!session.streams.contains(stream)) refuse(hipErrorInvalidHandle, "the stream does not exist");
    synchronize(session, stream);
    session.streams.erase(stream);
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return call([&](Session& session) {
    synchronize(session, stream);
    session.device.wake_host();
  });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return query([&](Session& session) { return last_work_of(session, stream); });
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  return call([&](Session& session) { submit(session, stream, {.after = {event_of(session, event).record}}); });
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned /*flags*/) {
  return call([&](Session& session) {
    required(callback);
    submit_callback(session, stream, [=] { callback(stream, hipSuccess, data); });
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return call([&](Session& session) {
    required(function);
    submit_callback(session, stream, [=] { function(data); });
  });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return call([&](Session& session) {
    required(event);
    *event = add_handle(session.events, {.flags = flags});
  });
}

hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }

hipError_t hipEventDestroy(hipEvent_t event) {
  return call([&](Session& session) { session.events.erase(&event_of(session, event)); });
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return call([&](Session& session) { record(session, event, stream); });
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return call([&](Session& session) {
    wait(session, event_of(session, event).record);
    session.device.wake_host();
  });
}

hipError_t hipEventQuery(hipEvent_t event) {
  return query([&](Session& session) { return std::vector{event_of(session, event).record}; });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return call([&](Session& session) {
    const f64 begin = recorded_seconds(session, start);
    const f64 seconds = recorded_seconds(session, stop) - begin;
    required(milliseconds) = 1e3 * seconds;
    session.device.note_interval(seconds);
  });
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
