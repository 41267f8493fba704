// HIP's calls that launch a kernel or ask about one.
#include <limits>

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

Launch launch_of(const isa::Kernel& kernel, const CallConfiguration& shape, void** args) {
  Launch launch{
      .grid = {items_along(kernel, shape.blocks.x, shape.block.x), items_along(kernel, shape.blocks.y, shape.block.y),
               items_along(kernel, shape.blocks.z, shape.block.z)},
      .group = {shape.block.x, shape.block.y, shape.block.z},
      .dimensions = 3,
      .dynamic_lds_bytes = clamp_to_u32(shape.shared_bytes)};
  for (const isa::KernelArg& arg : explicit_args(kernel)) {
    const u8* value = &required(static_cast<const u8*>(required(args++)));
    launch.args.emplace_back(value, value + arg.size);
  }
  return launch;
}

u32 groups_per_cu(const Session& session, const isa::Kernel& kernel, u32 group_size, u64 shared_bytes) {
  if (group_size > kernel.max_group_size) return 0;
  const u32 lds_bytes = clamp_to_u32(u64{kernel.lds_bytes} + clamp_to_u32(shared_bytes));
  const isa::Target target = config::target_of(session.config.machine);
  return isa::occupancy(target, {kernel.vgprs, kernel.sgprs, lds_bytes, group_size}).groups_per_cu;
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
    check_stream(session, stream);
    const LoadedKernel loaded = find_kernel(session, function);
    const Launch launch = launch_of(loaded.kernel, {blocks, block, shared_bytes}, args);
    refusing_with(hipErrorInvalidConfiguration, [&] { session.device.validate(loaded.kernel, launch); });
    session.device.launch(loaded.module, loaded.kernel, launch);
  });
  if (std::exchange(launching_by_chevrons, false) && status != hipSuccess) note_dropped_error();
  return status;
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* function) {
  return call([&](Session& session) {
    const isa::Kernel& kernel = find_kernel(session, function).kernel;
    required(attributes) = {
        .localSizeBytes = kernel.scratch_bytes,
        .maxDynamicSharedSizeBytes = static_cast<int>(session.config.machine.lds.size_bytes - kernel.lds_bytes),
        .maxThreadsPerBlock = static_cast<int>(kernel.max_group_size),
        .numRegs = static_cast<int>(kernel.vgprs),
        .sharedSizeBytes = kernel.lds_bytes};
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int block_size,
                                                        size_t shared_bytes) {
  return call([&](Session& session) {
    if (block_size <= 0) refuse(hipErrorInvalidValue, "the block size is {}", block_size);
    required(blocks) = groups_per_cu(session, find_kernel(session, function).kernel, block_size, shared_bytes);
  });
}

// gfx942 has one split between LDS and cache, one bank width, and no need to ask for more LDS.
hipError_t hipFuncSetCacheConfig(const void* /*function*/, hipFuncCache_t /*config*/) { return hipSuccess; }
hipError_t hipFuncSetSharedMemConfig(const void* /*function*/, hipSharedMemConfig /*config*/) { return hipSuccess; }
hipError_t hipFuncSetAttribute(const void* /*function*/, hipFuncAttribute /*attribute*/, int /*value*/) {
  return hipSuccess;
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
