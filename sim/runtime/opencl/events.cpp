// Events: their status, callbacks and times.
#include <algorithm>

#include "sim/runtime/opencl/commands.h"

using namespace lanewise::runtime::opencl;

void Event::set_status(cl_int new_status) {
  status = new_status;
  status.notify_all();
  // A later stage has a lower number.
  std::ranges::sort(callbacks, std::greater(), &EventCallback::status);
  std::erase_if(callbacks, [&](const EventCallback& callback) {
    if (new_status > callback.status) return false;
    afterwards([callback, event = ref(), reported = new_status < 0 ? new_status : callback.status] {
      callback.function(event->handle(), reported, callback.user_data);
      return CL_SUCCESS;
    });
    return true;
  });
}

void Event::await() {
  if (status == CL_COMPLETE) return;
  afterwards([event = ref()] {
    for (cl_int seen = event->status; seen > CL_COMPLETE; seen = event->status) event->status.wait(seen);
    return event->status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
  });
}

cl_event clCreateUserEvent(cl_context context, cl_int* error) {
  return create(error, [&] {
    const auto event = std::make_shared<Event>();
    event->context = Context::of(context).ref();
    event->status = CL_SUBMITTED;
    return event->retain();
  });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return call([&] {
    const Ref<Event> event = Event::of(handle).ref();
    if (event->queue) refuse(CL_INVALID_EVENT, "the event is a command's, not a user event");
    if (status > CL_COMPLETE) refuse(CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    if (event->has_ended()) refuse(CL_INVALID_OPERATION, "the status is already set");
    event->set_status(status);
    run_ready_commands();
  });
}

cl_int clRetainEvent(cl_event event) {
  return call([&] { Event::of(event).retain(); });
}

cl_int clReleaseEvent(cl_event event) {
  return call([&] { Event::of(event).release(); });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return call([&] { std::ranges::for_each(events_of(count, events), &Event::await); });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void (*function)(cl_event, cl_int, void*), void* user_data) {
  return call([&] {
    Event& event = Event::of(handle);
    if (function == nullptr) refuse(CL_INVALID_VALUE, "the callback is null");
    if (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE) {
      refuse(CL_INVALID_VALUE, "the status must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
    }
    event.callbacks.push_back({status, function, user_data});
    event.set_status(event.status);
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Event& event = Event::of(handle);
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE: return answer.as<cl_command_queue>(event.queue ? event.queue->handle() : nullptr);
      case CL_EVENT_CONTEXT: return answer.as<cl_context>(event.context->handle());
      case CL_EVENT_COMMAND_TYPE: return answer.as<cl_command_type>(event.type);
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return answer.as<cl_int>(event.status);
      case CL_EVENT_REFERENCE_COUNT: return answer.as<cl_uint>(event.references());
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Event& event = Event::of(handle);
    if (!event.queue || (event.queue->properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
      refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    }
    if (event.status != CL_COMPLETE) refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    switch (name) {
      case CL_PROFILING_COMMAND_QUEUED: return answer.as<cl_ulong>(event.times.queued);
      case CL_PROFILING_COMMAND_SUBMIT: return answer.as<cl_ulong>(event.times.submitted);
      case CL_PROFILING_COMMAND_START: return answer.as<cl_ulong>(event.times.started);
      case CL_PROFILING_COMMAND_END: return answer.as<cl_ulong>(event.times.ended);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}
