// Kernel launches.
#include <algorithm>
#include <cstdio>
#include <limits>

#include "sim/runtime/opencl/commands.h"
#include "sim/runtime/session.h"

using namespace lanewise;
using namespace lanewise::runtime;
using namespace lanewise::runtime::opencl;

namespace {

constexpr const char* kOneAtATime = "OpenCL commands run one at a time, so a kernel cannot wait for a later one.";

using Shape = std::array<u32, 3>;

struct Range {
  cl_uint dimensions = 1;
  const size_t* offset = nullptr;
  const size_t* global = nullptr;
  const size_t* local = nullptr;
};

void set_grid(Launch& launch, const Range& range) {
  if (range.dimensions < 1 || range.dimensions > 3) {
    refuse(CL_INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not {}", range.dimensions);
  }
  if (range.global == nullptr) refuse(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null");
  launch.dimensions = range.dimensions;
  for (u32 axis = 0; axis < range.dimensions; ++axis) {
    const size_t size = range.global[axis], offset = range.offset != nullptr ? range.offset[axis] : 0;
    constexpr u32 kLargest = std::numeric_limits<u32>::max();
    if (size == 0 || size > kLargest) {
      refuse(CL_INVALID_GLOBAL_WORK_SIZE, "a global size is 1 to {}, not {}", kLargest, size);
    }
    if (offset + size < offset) refuse(CL_INVALID_GLOBAL_OFFSET, "an offset of {} makes the ids overflow", offset);
    launch.grid[axis] = size;
    launch.global_offset[axis] = offset;
  }
}

// As long as can be in x, then in y, then in z.
Shape largest_group(const Shape& grid, u32 room) {
  Shape group = {};
  for (u32 axis = 0; axis < 3; ++axis) {
    group[axis] = std::min(grid[axis], room);
    while (grid[axis] % group[axis] != 0) --group[axis];
    room /= group[axis];
  }
  return group;
}

Shape group_of(const isa::Kernel& kernel, const Range& range, const Shape& grid) {
  if (range.local == nullptr) return kernel.required_group_size.value_or(largest_group(grid, kernel.max_group_size));
  Shape group = {1, 1, 1};
  for (u32 axis = 0; axis < range.dimensions; ++axis) {
    if (range.local[axis] > isa::kMaxGroupSize) {
      refuse(CL_INVALID_WORK_ITEM_SIZE, "a local size is at most {}, not {}", isa::kMaxGroupSize, range.local[axis]);
    }
    group[axis] = range.local[axis];
  }
  return group;
}

void check_group(const isa::Kernel& kernel, const Launch& launch) {
  const auto wrong = [&](std::string_view problem) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, "cannot launch {}: a work-group of {}x{}x{} {}", kernel.name, launch.group[0],
           launch.group[1], launch.group[2], problem);
  };
  for (u32 axis = 0; axis < 3; ++axis) {
    if (launch.group[axis] == 0 || launch.grid[axis] % launch.group[axis] != 0)
      wrong("does not divide the global size");
  }
  if (kernel.required_group_size.value_or(launch.group) != launch.group) wrong("is not its reqd_work_group_size");
  if (launch.group[0] * launch.group[1] * launch.group[2] > kernel.max_group_size) {
    wrong(
        fmt::format("is over its limit of {} work-items, which reqd_work_group_size can raise", kernel.max_group_size));
  }
}

void enqueue_kernel(Queue& queue, cl_kernel handle, cl_command_type type, const Range& range,
                    const Ordering& ordering) {
  const Kernel& kernel = in_context_of(queue, Kernel::of(handle));
  Launch launch;
  set_grid(launch, range);
  std::vector<Ref<Memory>> buffers;
  for (const Argument& argument : kernel.arguments) {
    if (argument.bytes.empty()) {
      refuse(CL_INVALID_KERNEL_ARGS, "argument {} of {} is not set", launch.args.size(), kernel.code.name);
    }
    launch.args.push_back(argument.bytes);
    buffers.push_back(argument.buffer.lock());
  }
  launch.group = group_of(kernel.code, range, launch.grid);
  check_group(kernel.code, launch);
  refusing_with(CL_OUT_OF_RESOURCES, [&] { session::device().validate(kernel.code, launch); });

  enqueue(queue, type, ordering,
          [&module = *kernel.program->module, &code = kernel.code, launch = std::move(launch),
           buffers = std::move(buffers)] {
            session::device().set_host({.limitation = kOneAtATime});
            session::device().launch(module, code, launch);
            if (!module.code.printf_formats.empty()) std::fflush(stdout);
          });
}

}  // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
                              cl_event* event) {
  return call([&] {
    enqueue_kernel(Queue::of(queue), kernel, CL_COMMAND_NDRANGE_KERNEL, {dimensions, offset, global, local},
                   {count, waits, event});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* waits, cl_event* event) {
  const size_t one = 1;
  return call([&] {
    enqueue_kernel(Queue::of(queue), kernel, CL_COMMAND_TASK, {.global = &one, .local = &one}, {count, waits, event});
  });
}
