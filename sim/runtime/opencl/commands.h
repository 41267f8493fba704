// A command runs as soon as all that it waits for has ended: within the call that enqueues it, or else within the one
// that sets a user event.
#pragma once

#include <functional>

#include "sim/runtime/opencl/objects.h"

namespace lanewise::runtime::opencl {

// The arguments that every clEnqueue call ends with.
struct Ordering {
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  cl_bool blocking = CL_FALSE;
};

// `work` must hold references to what it uses.
void enqueue(Queue& queue, cl_command_type type, const Ordering& ordering, std::function<void()> work = {});

void run_ready_commands();

// Of a list that must not be empty, as clWaitForEvents takes it.
std::vector<Ref<Event>> events_of(cl_uint count, const cl_event* events);

}  // namespace lanewise::runtime::opencl
