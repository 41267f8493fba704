// HIP's calls that choose and describe the device. There is one, and the configuration gives its figures.
#include <hip/hip_version.h>

#include <cstdio>
#include <limits>

#include "sim/runtime/hip/registry.h"

namespace lanewise::runtime::hip {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();
constexpr int kHbmChannelBits = 64;

int clamp_to_int(u64 value) { return std::min<u64>(value, kMaxInt); }

constexpr hipDeviceArch_t kFeatures = {.hasGlobalInt32Atomics = 1,
                                       .hasGlobalFloatAtomicExch = 1,
                                       .hasSharedInt32Atomics = 1,
                                       .hasSharedFloatAtomicExch = 1,
                                       .hasFloatAtomicAdd = 1,
                                       .hasGlobalInt64Atomics = 1,
                                       .hasSharedInt64Atomics = 1,
                                       .hasDoubles = 1,
                                       .hasWarpVote = 1,
                                       .hasWarpBallot = 1,
                                       .hasWarpShuffle = 1,
                                       .hasThreadFenceSystem = 1,
                                       .has3dGrid = 1};

hipDeviceProp_t properties_of(const Session& session, int ordinal) {
  check_device(ordinal);
  const config::Machine& machine = session.config.machine;
  const isa::Target target = config::target_of(machine);
  const int group_limit = isa::kMaxGroupSize;
  const int clock_khz = clamp_to_int(u64{machine.gpu.clock_mhz} * 1000);
  const int bus_bits = machine.hbm.channels * kHbmChannelBits;
  hipDeviceProp_t properties = {
      .totalGlobalMem = machine.hbm.size_bytes,
      .sharedMemPerBlock = target.lds_bytes_per_cu,
      .regsPerBlock = clamp_to_int(u64{target.vgprs_per_simd} * target.simds_per_cu * target.wave_size),
      .warpSize = clamp_to_int(target.wave_size),
      .maxThreadsPerBlock = group_limit,
      .maxThreadsDim = {group_limit, group_limit, group_limit},
      .maxGridSize = {kMaxInt, kMaxInt, kMaxInt},
      .clockRate = clock_khz,
      // Programs take the peak bandwidth to be two transfers of the bus a clock.
      .memoryClockRate = clamp_to_int(machine.hbm.gigabytes_per_second * 1e6 * 8 / bus_bits / 2),
      .memoryBusWidth = bus_bits,
      .totalConstMem = kMaxInt,
      .major = 9,
      .minor = 4,
      .multiProcessorCount = clamp_to_int(machine.gpu.cus()),
      .l2CacheSize = clamp_to_int(machine.l2.size_bytes),
      .maxThreadsPerMultiProcessor = clamp_to_int(target.wave_slots_per_simd * target.simds_per_cu * target.wave_size),
      .clockInstructionRate = clock_khz,
      .arch = kFeatures,
      .maxSharedMemoryPerMultiProcessor = target.lds_bytes_per_cu,
      .canMapHostMemory = 1,
      .gcnArch = 942,
      .gcnArchName = "gfx942",
      .memPitch = kMaxInt,
      .isLargeBar = 1,
      .managedMemory = 1,
      .directManagedMemAccessFromHost = 1,
      .concurrentManagedAccess = 1};
  std::snprintf(properties.name, sizeof properties.name, "Lanewise %s", session.config.name.c_str());
  return properties;
}

u64 attribute_of(const hipDeviceProp_t& device, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeCanMapHostMemory: return device.canMapHostMemory;
    case hipDeviceAttributeClockInstructionRate: return device.clockInstructionRate;
    case hipDeviceAttributeClockRate: return device.clockRate;
    case hipDeviceAttributeComputeCapabilityMajor: return device.major;
    case hipDeviceAttributeComputeCapabilityMinor: return device.minor;
    case hipDeviceAttributeComputeMode: return device.computeMode;
    case hipDeviceAttributeConcurrentKernels: return device.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return device.concurrentManagedAccess;
    case hipDeviceAttributeCooperativeLaunch: return device.cooperativeLaunch;
    case hipDeviceAttributeCooperativeMultiDeviceLaunch: return device.cooperativeMultiDeviceLaunch;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return device.directManagedMemAccessFromHost;
    case hipDeviceAttributeEccEnabled: return device.ECCEnabled;
    case hipDeviceAttributeGcnArch: return device.gcnArch;
    case hipDeviceAttributeIntegrated: return device.integrated;
    case hipDeviceAttributeIsLargeBar: return device.isLargeBar;
    case hipDeviceAttributeIsMultiGpuBoard: return device.isMultiGpuBoard;
    case hipDeviceAttributeKernelExecTimeout: return device.kernelExecTimeoutEnabled;
    case hipDeviceAttributeL2CacheSize: return device.l2CacheSize;
    case hipDeviceAttributeManagedMemory: return device.managedMemory;
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
    case hipDeviceAttributeMaxBlockDimZ:
    case hipDeviceAttributeMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case hipDeviceAttributeMaxGridDimX:
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ: return device.maxGridSize[0];
    case hipDeviceAttributeMaxPitch: return device.memPitch;
    case hipDeviceAttributeMaxRegistersPerBlock:
    case hipDeviceAttributeMaxRegistersPerMultiprocessor: return device.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:
    case hipDeviceAttributeSharedMemPerBlockOptin:
    case hipDeviceAttributeSharedMemPerMultiprocessor: return device.sharedMemPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMemoryBusWidth: return device.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return device.memoryClockRate;
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributePhysicalMultiProcessorCount: return device.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return device.pageableMemoryAccess;
    case hipDeviceAttributePciBusId: return device.pciBusID;
    case hipDeviceAttributePciDeviceId: return device.pciDeviceID;
    case hipDeviceAttributeTotalConstantMemory: return device.totalConstMem;
    case hipDeviceAttributeWarpSize: return device.warpSize;
    default: refuse(hipErrorNotSupported, "Lanewise does not support attribute {}", static_cast<int>(attribute));
  }
}

}  // namespace

void check_device(int ordinal) {
  if (ordinal != 0) refuse(hipErrorInvalidDevice, "there is only device 0, not {}", ordinal);
}

extern "C" {

hipError_t hipInit(unsigned /*flags*/) {
  return call([](Session&) {});
}

hipError_t hipRuntimeGetVersion(int* version) {
  return call([&](Session&) { required(version) = HIP_VERSION; });
}

hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }

hipError_t hipGetDeviceCount(int* count) {
  return call([&](Session&) { required(count) = 1; });
}

hipError_t hipGetDevice(int* ordinal) {
  return call([&](Session&) { required(ordinal) = 0; });
}

hipError_t hipSetDevice(int ordinal) {
  return call([&](Session&) { check_device(ordinal); });
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return call([&](Session&) {
    check_device(ordinal);
    required(device) = ordinal;
  });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  return call([&](Session& session) { required(properties) = properties_of(session, ordinal); });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int ordinal) {
  return call([&](Session& session) { required(value) = attribute_of(properties_of(session, ordinal), attribute); });
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  return call([&](Session& session) {
    std::snprintf(&required(name), std::max(size, 0), "%s", properties_of(session, device).name);
  });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return call([&](Session& session) { required(bytes) = properties_of(session, device).totalGlobalMem; });
}

hipError_t hipDeviceSynchronize() {
  return call([](Session&) {});
}

hipError_t hipDeviceReset() {
  return call([](Session& session) {
    for (const auto& [address, kind] : std::exchange(session.allocations, {})) session.device.free(address);
    session.streams.clear();
    session.events.clear();
    forget_loaded_modules();
  });
}

// These choose how the host waits, which it never does, and settings that gfx942 does not have.
hipError_t hipSetDeviceFlags(unsigned /*flags*/) { return hipSuccess; }
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t /*config*/) { return hipSuccess; }
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig /*config*/) { return hipSuccess; }

}  // extern "C"
}  // namespace lanewise::runtime::hip
