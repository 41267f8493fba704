// HIP's calls that launch a kernel.
#include <cstring>
#include <limits>

#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/hip/registry.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime::hip {
namespace {

// What stands between `<<<` and `>>>`.
struct CallConfiguration {
  dim3 blocks;
  dim3 block;
  size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
};

// A stack, because working out a launch's arguments may launch other kernels. It has no destructor, as a thread's own
// objects are gone before the program's exit handlers run.
thread_local std::array<CallConfiguration, 64> configurations;
thread_local size_t configuration_count = 0;
thread_local bool launching_by_chevrons = false;

u32 clamp_to_u32(u64 value) { return std::min<u64>(value, std::numeric_limits<u32>::max()); }

u32 items_along(const isa::Kernel& kernel, u32 blocks, u32 block) {
  const u64 items = u64{blocks} * block;
  if (items == clamp_to_u32(items)) return items;
  refuse(hipErrorInvalidConfiguration, "cannot launch {}: {} work-items in one dimension do not fit in 32 bits",
         stats::source_name(kernel.name), items);
}

struct Request {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
  void** args = nullptr;   // A pointer to each argument,
  void** extra = nullptr;  // or else a list that names a buffer of them all.
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
  bool grid_counts_items = false;
};

std::span<const u8> packed_arguments(void** extra) {
  const u8* start = nullptr;
  size_t bytes = 0;
  for (; *extra != HIP_LAUNCH_PARAM_END && *extra != nullptr; extra += 2) {
    if (extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER) {
      start = static_cast<const u8*>(extra[1]);
    } else if (extra[0] == HIP_LAUNCH_PARAM_BUFFER_SIZE) {
      bytes = required(static_cast<const size_t*>(extra[1]));
    } else {
      refuse(hipErrorInvalidValue, "`extra` holds the unknown key {}", extra[0]);
    }
  }
  return {&required(start), bytes};
}

const u8* argument_in(std::span<const u8> packed, const isa::KernelArg& arg) {
  if (u64{arg.offset} + arg.size <= packed.size()) return &packed[arg.offset];
  refuse(hipErrorInvalidValue, "the argument at offset {} lies past the {} bytes in `extra`", arg.offset,
         packed.size());
}

std::vector<std::vector<u8>> arguments_of(Session& session, const isa::Kernel& kernel, const Request& request) {
  if (request.args != nullptr && request.extra != nullptr) {
    refuse(hipErrorInvalidValue, "arguments come in `kernelParams` or in `extra`, not both");
  }
  std::vector<std::vector<u8>> values;
  for (void** next = request.args; const isa::KernelArg& arg : explicit_args(kernel)) {
    const u8* start = request.extra != nullptr ? argument_in(packed_arguments(request.extra), arg)
                                               : &required(static_cast<const u8*>(required(next++)));
    std::vector<u8>& value = values.emplace_back(start, start + arg.size);
    if (Address pointer = 0; arg.value_kind == "global_buffer" && arg.size == sizeof pointer) {
      std::memcpy(&pointer, start, sizeof pointer);
      if (session.registered.range_at(pointer) != nullptr) pointer = session.registered.device_address(pointer);
      std::memcpy(value.data(), &pointer, sizeof pointer);
    }
  }
  return values;
}

void launch(Session& session, const LoadedKernel& loaded, const Request& request) {
  const isa::Kernel& kernel = loaded.kernel;
  const dim3 grid = request.grid, unit = request.grid_counts_items ? dim3() : request.block;
  Launch launch{.grid = {items_along(kernel, grid.x, unit.x), items_along(kernel, grid.y, unit.y),
                         items_along(kernel, grid.z, unit.z)},
                .group = {request.block.x, request.block.y, request.block.z},
                .dimensions = 3,
                .dynamic_lds_bytes = clamp_to_u32(request.shared_bytes),
                .stack_bytes = session.stack_bytes,
                .args = arguments_of(session, kernel, request)};
  refusing_with(hipErrorInvalidConfiguration, [&] { session.device.validate(kernel, launch); });
  if (request.stop != nullptr) event_of(session, request.stop);
  if (request.start != nullptr) record(session, request.start, request.stream);
  submit(session, request.stream, {Work::Kernel{&loaded.module, &kernel, std::move(launch)}});
  if (request.stop != nullptr) record(session, request.stop, request.stream);
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-reserved-identifier)
hipError_t __hipPushCallConfiguration(dim3 blocks, dim3 block, size_t shared_bytes, hipStream_t stream) {
  return call([&](Session&) {
    if (configuration_count == configurations.size()) bad_input("over {} launches are nested", configurations.size());
    configurations[configuration_count++] = {blocks, block, shared_bytes, stream};
  });
}

hipError_t __hipPopCallConfiguration(dim3* blocks, dim3* block, size_t* shared_bytes, hipStream_t* stream) {
  const CallConfiguration top = configuration_count > 0 ? configurations[--configuration_count] : CallConfiguration{0};
  *blocks = top.blocks;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  launching_by_chevrons = true;
  return hipSuccess;
}
// NOLINTEND(bugprone-reserved-identifier)

hipError_t hipLaunchKernel(const void* function, dim3 blocks, dim3 block, void** args, size_t shared_bytes,
                           hipStream_t stream) {
  const hipError_t status = call([&](Session& session) {
    launch(session, find_kernel(session, function), {blocks, block, shared_bytes, stream, args});
  });
  if (std::exchange(launching_by_chevrons, false) && status != hipSuccess) note_dropped_error();
  return status;
}

hipError_t hipExtLaunchKernel(const void* function, dim3 blocks, dim3 block, void** args, size_t shared_bytes,
                              hipStream_t stream, hipEvent_t start, hipEvent_t stop, int /*flags*/) {
  return call([&](Session& session) {
    launch(session, find_kernel(session, function), {blocks, block, shared_bytes, stream, args, nullptr, start, stop});
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, u32 blocks_x, u32 blocks_y, u32 blocks_z, u32 x, u32 y, u32 z,
                                 u32 shared_bytes, hipStream_t stream, void** args, void** extra) {
  return call([&](Session& session) {
    launch(session, function_of(session, function),
           {{blocks_x, blocks_y, blocks_z}, {x, y, z}, shared_bytes, stream, args, extra});
  });
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, u32 items_x, u32 items_y, u32 items_z, u32 x, u32 y, u32 z,
                                    size_t shared_bytes, hipStream_t stream, void** args, void** extra,
                                    hipEvent_t start, hipEvent_t stop, u32 /*flags*/) {
  return call([&](Session& session) {
    launch(session, function_of(session, function),
           {{items_x, items_y, items_z}, {x, y, z}, shared_bytes, stream, args, extra, start, stop, true});
  });
}

}  // extern "C"
}  // namespace lanewise::runtime::hip

// HIP 5's header gives this call C++ linkage, and HIP 6's gives it C's.
[[gnu::alias("hipExtModuleLaunchKernel")]] decltype(lanewise::runtime::hip::hipExtModuleLaunchKernel)
    hip_5_module_launch asm(
        "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
