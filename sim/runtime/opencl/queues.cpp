// Command queues, markers and barriers.
#include "sim/runtime/opencl/commands.h"

using namespace lanewise::runtime::opencl;

namespace {

cl_command_queue make_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties) {
  const auto queue = std::make_shared<Queue>();
  queue->context = Context::of(context).ref();
  check_device(device);
  if ((properties & ~kQueueProperties) != 0) refuse(CL_INVALID_VALUE, "unknown properties, {:#x}", properties);
  queue->properties = properties;
  return queue->retain();
}

}  // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* error) {
  return create(error, [&] { return make_queue(context, device, properties); });
}

// From OpenCL 2.0. Many programs use it without asking for the version.
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* error) {
  return create(error, [&] {
    cl_command_queue_properties properties = 0;
    for (; list != nullptr && list[0] != 0; list += 2) {
      if (list[0] != CL_QUEUE_PROPERTIES) refuse(CL_INVALID_VALUE, "unknown property {:#x}", list[0]);
      properties = list[1];
    }
    return make_queue(context, device, properties);
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return call([&] { Queue::of(queue).retain(); });
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return call([&] { Queue::of(queue).release(); });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Queue& queue = Queue::of(handle);
    switch (name) {
      case CL_QUEUE_CONTEXT: return answer.as<cl_context>(queue.context->handle());
      case CL_QUEUE_DEVICE: return answer.as<cl_device_id>(the_device());
      case CL_QUEUE_REFERENCE_COUNT: return answer.as<cl_uint>(queue.references());
      case CL_QUEUE_PROPERTIES: return answer.as<cl_command_queue_properties>(queue.properties);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

// Every command that can run has.
cl_int clFlush(cl_command_queue queue) {
  return call([&] { Queue::of(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return call([&] { enqueue(Queue::of(queue), CL_COMMAND_MARKER, {.blocking = CL_TRUE}); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] { enqueue(Queue::of(queue), CL_COMMAND_MARKER, {count, waits, event}); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] { enqueue(Queue::of(queue), CL_COMMAND_BARRIER, {count, waits, event}); });
}

cl_int clEnqueueMarker(cl_command_queue handle, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    require_pointer(static_cast<void*>(event), "event");
    enqueue(queue, CL_COMMAND_MARKER, {.event = event});
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return call([&] { enqueue(Queue::of(queue), CL_COMMAND_BARRIER, {}); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event* events) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    events_of(count, events);
    enqueue(queue, CL_COMMAND_BARRIER, {count, events});
  });
}
