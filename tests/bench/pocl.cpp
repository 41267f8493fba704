#include "tests/bench/pocl.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "isa/resources.h"

namespace lanewise::bench {
namespace {

using BoundLaunch = experiment::LaunchListRun::BoundLaunch;

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) fault("PoCL could not {}: OpenCL error {}", action, status);
}

// OpenCL's constructors report through their last argument.
template <class Handle, class Create, class... Args>
Owned<Handle> make(std::string_view action, cl_int (*release)(Handle), Create create, Args... args) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> handle(create(args..., &status), release);
  check(status, action);
  return handle;
}

cl_platform_id find_platform() {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    if (platform) clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (std::string_view(name.data()) == "Portable Computing Language") return platform;
  }
  bad_input("PoCL is not installed; run scripts/setup");
}

cl_device_id single_thread_device() {
  setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
  cl_device_id device = nullptr;
  check(clGetDeviceIDs(find_platform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "find its device");
  cl_uint threads = 0;
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(threads), &threads, nullptr), "count its threads");
  if (threads != 1) fault("PoCL has {} threads, not 1", threads);
  return device;
}

}  // namespace

struct PoclRun::State {
  const experiment::LaunchList& list;
  cl_device_id device = single_thread_device();
  Owned<cl_context> context =
      make("make a context", clReleaseContext, clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  Owned<cl_command_queue> queue =
      make("make a queue", clReleaseCommandQueue, clCreateCommandQueue, context.get(), device, 0);
  std::vector<std::vector<u8>> initial;
  std::vector<Owned<cl_mem>> buffers;
  std::vector<Owned<cl_kernel>> kernels;  // One for each launch, with its arguments set.

  Owned<cl_program> build() const {
    const std::string source = read_file(list.source.path);
    const char* text = source.c_str();
    auto program =
        make("read the source", clReleaseProgram, clCreateProgramWithSource, context.get(), 1, &text, nullptr);
    std::string options;
    for (const std::string& define : list.source.defines) options += " -D" + define;
    for (const std::string& folder : list.source.include_paths) options += " -I" + folder;
    for (const std::string& flag : list.source.flags) options += " " + flag;
    check(clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr), "build " + list.source.path);
    return program;
  }

  void add_buffer(const experiment::Contents& contents) {
    contents.generate(0, initial.emplace_back(contents.bytes()));
    buffers.push_back(make("allocate", clReleaseMemObject, clCreateBuffer, context.get(), CL_MEM_READ_WRITE,
                           contents.bytes(), nullptr));
  }

  cl_int set_arg(cl_kernel kernel, cl_uint index, const BoundLaunch& bound, const yaml::Node& value) const {
    const std::string& kind = bound.kernel->args[index].value_kind;
    const std::vector<u8>& bytes = bound.launch.args[index];
    if (kind == "by_value") return clSetKernelArg(kernel, index, bytes.size(), bytes.data());
    if (kind == "global_buffer") {
      cl_mem buffer = buffers[list.buffer_index(value.text(), value)].get();
      return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer));
    }
    u32 local_bytes = 0;
    std::memcpy(&local_bytes, bytes.data(), sizeof(local_bytes));
    return clSetKernelArg(kernel, index, local_bytes, nullptr);
  }

  void add_kernel(cl_program program, const BoundLaunch& bound, const yaml::Node& args) {
    kernels.push_back(make("find a kernel", clReleaseKernel, clCreateKernel, program, bound.kernel->name.c_str()));
    for (cl_uint i = 0; i < args.items().size(); ++i) {
      check(set_arg(kernels.back().get(), i, bound, args.items()[i]), "set an argument");
    }
  }
};

PoclRun::PoclRun(const experiment::LaunchList& list, std::span<const BoundLaunch> launches) : state_(new State{list}) {
  const Owned<cl_program> program = state_->build();
  for (const experiment::BufferSpec& buffer : list.buffers) state_->add_buffer(buffer.contents);
  for (size_t i = 0; i < launches.size(); ++i) state_->add_kernel(program.get(), launches[i], list.launches[i].args);
}

PoclRun::~PoclRun() = default;

void PoclRun::reset_buffers() {
  for (size_t i = 0; i < state_->buffers.size(); ++i) {
    const std::vector<u8>& bytes = state_->initial[i];
    check(clEnqueueWriteBuffer(state_->queue.get(), state_->buffers[i].get(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                               nullptr, nullptr),
          "write a buffer");
  }
}

void PoclRun::launch_all() {
  for (size_t i = 0; i < state_->kernels.size(); ++i) {
    const runtime::Launch& shape = state_->list.launches[i].shape;
    const std::array<size_t, 3> global = {shape.grid[0], shape.grid[1], shape.grid[2]};
    const std::array<size_t, 3> local = {shape.group[0], shape.group[1], shape.group[2]};
    check(clEnqueueNDRangeKernel(state_->queue.get(), state_->kernels[i].get(), shape.dimensions, nullptr,
                                 global.data(), local.data(), 0, nullptr, nullptr),
          "launch");
  }
  check(clFinish(state_->queue.get()), "finish");
}

std::vector<u8> PoclRun::read(size_t buffer) const {
  std::vector<u8> bytes(state_->initial[buffer].size());
  check(clEnqueueReadBuffer(state_->queue.get(), state_->buffers[buffer].get(), CL_TRUE, 0, bytes.size(), bytes.data(),
                            0, nullptr, nullptr),
        "read a buffer");
  return bytes;
}

}  // namespace lanewise::bench
