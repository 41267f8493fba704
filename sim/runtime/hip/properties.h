// HIP 6's hipDeviceProp_t, as hipGetDevicePropertiesR0600 lays it out. Lanewise is built with HIP 5's header, which
// has the older layout. Runs of fields that stay zero are arrays here.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>

namespace lanewise::runtime::hip {

struct Hip6Properties {
  char name[256];
  hipUUID uuid;
  int windows_ids[3];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode;
  int texture_limits[26], surface_limits[14];
  size_t surfaceAlignment;
  int concurrentKernels, ECCEnabled, pci_ids[3], tccDriver, asyncEngineCount, unifiedAddressing;
  int memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, board[2], hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio;
  int pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem;
  int cooperative_launches[2];
  size_t sharedMemPerBlockOptin;
  int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor;
  int accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported, interoperation[3], memoryPoolsSupported, newer_features[8], reserved[95];
  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  hipDeviceArch_t arch;
  void* flush_registers[2];
  int multi_device_launches[4], isLargeBar, asicRevision;
};
static_assert(sizeof(Hip6Properties) == 1472);

}  // namespace lanewise::runtime::hip
