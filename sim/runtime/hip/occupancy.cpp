// HIP's calls that ask what a kernel needs, and how many of its blocks fit on a compute unit.
#include <algorithm>

#include "sim/runtime/hip/registry.h"

namespace lanewise::runtime::hip {
namespace {

constexpr int kArchitectureVersion = 94;

u32 blocks_per_cu(const Session& session, const isa::Kernel& kernel, int block_size, u64 shared_bytes) {
  if (block_size <= 0) refuse(hipErrorInvalidValue, "the block size is {}", block_size);
  const isa::Target target = config::target_of(session.config.machine);
  const u32 size = block_size;
  if (size > kernel.max_group_size || shared_bytes > target.lds_bytes_per_cu) return 0;
  const u32 lds_bytes = kernel.lds_bytes + shared_bytes;
  return isa::occupancy(target, {kernel.vgprs, kernel.sgprs, lds_bytes, size}).groups_per_cu;
}

// The largest of the sizes that put the most work-items on a compute unit, and the blocks that then fill the chip.
void choose_block_size(const Session& session, const isa::Kernel& kernel, u64 shared_bytes, int limit, int& blocks,
                       int& block_size) {
  if (limit < 0) refuse(hipErrorInvalidValue, "the limit on the block size is {}", limit);
  const config::Machine& machine = session.config.machine;
  const u32 wave = machine.cu.wave_size;
  const u32 most = std::min({kernel.max_group_size, isa::kMaxGroupSize, limit == 0 ? ~0U : static_cast<u32>(limit)});
  u32 most_items = 0;
  blocks = block_size = 0;
  for (u32 size = most; size > 0; size = round_up(size, wave) - wave) {
    const u32 count = blocks_per_cu(session, kernel, size, shared_bytes);
    if (count * size <= most_items) continue;
    most_items = count * size;
    blocks = count * machine.gpu.cus();
    block_size = size;
  }
}

hipFuncAttributes attributes_of(const Session& session, const isa::Kernel& kernel) {
  return {.binaryVersion = kArchitectureVersion,
          .localSizeBytes = kernel.scratch_bytes,
          .maxDynamicSharedSizeBytes = static_cast<int>(session.config.machine.lds.size_bytes - kernel.lds_bytes),
          .maxThreadsPerBlock = static_cast<int>(kernel.max_group_size),
          .numRegs = static_cast<int>(kernel.vgprs),
          .ptxVersion = kArchitectureVersion,
          .sharedSizeBytes = kernel.lds_bytes};
}

u64 attribute_of(const hipFuncAttributes& all, hipFunction_attribute attribute) {
  switch (attribute) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all.maxThreadsPerBlock;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return all.sharedSizeBytes;
    case HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return all.constSizeBytes;
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return all.localSizeBytes;
    case HIP_FUNC_ATTRIBUTE_NUM_REGS: return all.numRegs;
    case HIP_FUNC_ATTRIBUTE_PTX_VERSION: return all.ptxVersion;
    case HIP_FUNC_ATTRIBUTE_BINARY_VERSION: return all.binaryVersion;
    case HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA: return all.cacheModeCA;
    case HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all.maxDynamicSharedSizeBytes;
    case HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return all.preferredShmemCarveout;
    default: refuse(hipErrorInvalidValue, "there is no attribute {}", static_cast<int>(attribute));
  }
}

}  // namespace

extern "C" {

hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* function) {
  return call(
      [&](Session& session) { required(attributes) = attributes_of(session, find_kernel(session, function).kernel); });
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function) {
  return call([&](Session& session) {
    required(value) = attribute_of(attributes_of(session, function_of(session, function).kernel), attribute);
  });
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int block_size,
                                                        size_t shared_bytes) {
  return call([&](Session& session) {
    required(blocks) = blocks_per_cu(session, find_kernel(session, function).kernel, block_size, shared_bytes);
  });
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function, int block_size,
                                                              size_t shared_bytes) {
  return call([&](Session& session) {
    required(blocks) = blocks_per_cu(session, function_of(session, function).kernel, block_size, shared_bytes);
  });
}

hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* block_size, const void* function, size_t shared_bytes,
                                             int limit) {
  return call([&](Session& session) {
    const isa::Kernel& kernel = find_kernel(session, function).kernel;
    choose_block_size(session, kernel, shared_bytes, limit, required(blocks), required(block_size));
  });
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* block_size, hipFunction_t function,
                                                   size_t shared_bytes, int limit) {
  return call([&](Session& session) {
    const isa::Kernel& kernel = function_of(session, function).kernel;
    choose_block_size(session, kernel, shared_bytes, limit, required(blocks), required(block_size));
  });
}

// The one flag concerns a cache setting that gfx942 does not have.

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int block_size,
                                                                 size_t shared_bytes, unsigned /*flags*/) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, shared_bytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, hipFunction_t function,
                                                                       int block_size, size_t shared_bytes,
                                                                       unsigned /*flags*/) {
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, shared_bytes);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* block_size, hipFunction_t function,
                                                            size_t shared_bytes, int limit, unsigned /*flags*/) {
  return hipModuleOccupancyMaxPotentialBlockSize(blocks, block_size, function, shared_bytes, limit);
}

// gfx942 has one split between LDS and cache, one bank width, and no need to ask for more LDS.
hipError_t hipFuncSetCacheConfig(const void* /*function*/, hipFuncCache_t /*config*/) { return hipSuccess; }
hipError_t hipFuncSetSharedMemConfig(const void* /*function*/, hipSharedMemConfig /*config*/) { return hipSuccess; }
hipError_t hipFuncSetAttribute(const void* /*function*/, hipFuncAttribute /*attribute*/, int /*value*/) {
  return hipSuccess;
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
