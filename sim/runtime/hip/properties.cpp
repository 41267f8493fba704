// HIP's calls that describe the device. The configuration gives its figures.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <limits>

#include "sim/runtime/hip/properties.h"
#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();
constexpr int kHbmChannelBits = 64;
constexpr int kAlignment = 256;
constexpr int kArchNumber = 942;
constexpr int kWallClockKhz = 100'000;

// Newer than HIP 5.2's header.
constexpr int kAttributeHostRegisterSupported = hipDeviceAttributeMemoryPoolsSupported + 2;
constexpr int kLastCommonAttribute = kAttributeHostRegisterSupported + 1;
constexpr int kAttributeWallClockRate = hipDeviceAttributeFineGrainSupport + 1;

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

// The fields that both versions have.
template <class Properties>
Properties common_properties(const Session& session, int ordinal) {
  check_device(ordinal);
  const config::Machine& machine = session.config.machine;
  const isa::Target target = config::target_of(machine);
  Properties device = {};
  std::snprintf(device.name, sizeof device.name, "Lanewise %s", session.config.name.c_str());
  std::snprintf(device.gcnArchName, sizeof device.gcnArchName, "gfx942");
  device.major = 9;
  device.minor = 4;
  device.arch = kFeatures;
  device.clockRate = device.clockInstructionRate = clamp_to_int(u64{machine.gpu.clock_mhz} * 1000);

  device.multiProcessorCount = clamp_to_int(machine.gpu.cus());
  device.warpSize = clamp_to_int(target.wave_size);
  device.regsPerBlock = clamp_to_int(u64{target.vgprs_per_simd} * target.simds_per_cu * target.wave_size);
  device.sharedMemPerBlock = device.maxSharedMemoryPerMultiProcessor = target.lds_bytes_per_cu;
  device.maxThreadsPerMultiProcessor =
      clamp_to_int(target.wave_slots_per_simd * target.simds_per_cu * target.wave_size);
  device.maxThreadsPerBlock = isa::kMaxGroupSize;
  std::ranges::fill(device.maxThreadsDim, isa::kMaxGroupSize);
  std::ranges::fill(device.maxGridSize, kMaxInt);
  device.concurrentKernels = 1;

  device.totalGlobalMem = machine.hbm.size_bytes;
  device.totalConstMem = device.memPitch = kMaxInt;
  device.l2CacheSize = clamp_to_int(machine.l2.size_bytes);
  device.memoryBusWidth = machine.hbm.channels * kHbmChannelBits;
  // Programs take the peak bandwidth to be two transfers of the bus a clock.
  device.memoryClockRate = clamp_to_int(machine.hbm.gigabytes_per_second * 1e6 * 8 / device.memoryBusWidth / 2);
  device.textureAlignment = device.texturePitchAlignment = kAlignment;
  device.canMapHostMemory = device.isLargeBar = 1;
  device.managedMemory = device.directManagedMemAccessFromHost = device.concurrentManagedAccess = 1;
  return device;
}

Hip6Properties properties_of(const Session& session, int ordinal) {
  auto device = common_properties<Hip6Properties>(session, ordinal);
  std::memcpy(device.uuid.bytes, device.name, sizeof device.uuid.bytes);
  device.sharedMemPerMultiprocessor = device.sharedMemPerBlockOptin = device.sharedMemPerBlock;
  device.regsPerMultiprocessor = device.regsPerBlock;
  device.maxBlocksPerMultiProcessor =
      isa::occupancy(config::target_of(session.config.machine), {1, 1, 0, 1}).groups_per_cu;
  device.asyncEngineCount = 2;
  device.deviceOverlap = device.unifiedAddressing = device.globalL1CacheSupported = device.localL1CacheSupported = 1;
  device.hostNativeAtomicSupported = device.hostRegisterSupported = device.memoryPoolsSupported = 1;
  return device;
}

// Both versions number the attributes alike.
u64 attribute_of(const Hip6Properties& device, int attribute) {
  switch (attribute) {
    case hipDeviceAttributeAsyncEngineCount: return device.asyncEngineCount;
    case hipDeviceAttributeCanMapHostMemory: return device.canMapHostMemory;
    case hipDeviceAttributeClockInstructionRate: return device.clockInstructionRate;
    case hipDeviceAttributeClockRate: return device.clockRate;
    case hipDeviceAttributeComputeCapabilityMajor: return device.major;
    case hipDeviceAttributeComputeCapabilityMinor: return device.minor;
    case hipDeviceAttributeConcurrentKernels: return device.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return device.concurrentManagedAccess;
    case hipDeviceAttributeDeviceOverlap: return device.deviceOverlap;
    case hipDeviceAttributeDirectManagedMemAccessFromHost: return device.directManagedMemAccessFromHost;
    case hipDeviceAttributeFineGrainSupport:
    case hipDeviceAttributeHostNativeAtomicSupported: return device.hostNativeAtomicSupported;
    case hipDeviceAttributeGcnArch: return kArchNumber;
    case hipDeviceAttributeGlobalL1CacheSupported: return device.globalL1CacheSupported;
    case hipDeviceAttributeIsLargeBar: return device.isLargeBar;
    case hipDeviceAttributeL2CacheSize: return device.l2CacheSize;
    case hipDeviceAttributeLocalL1CacheSupported: return device.localL1CacheSupported;
    case hipDeviceAttributeManagedMemory: return device.managedMemory;
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
    case hipDeviceAttributeMaxBlockDimZ:
    case hipDeviceAttributeMaxThreadsDim:
    case hipDeviceAttributeMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case hipDeviceAttributeMaxBlocksPerMultiProcessor: return device.maxBlocksPerMultiProcessor;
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
    case hipDeviceAttributeMemoryPoolsSupported: return device.memoryPoolsSupported;
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributePhysicalMultiProcessorCount: return device.multiProcessorCount;
    case hipDeviceAttributeTextureAlignment:
    case hipDeviceAttributeTexturePitchAlignment: return device.textureAlignment;
    case hipDeviceAttributeTotalConstantMemory: return device.totalConstMem;
    case hipDeviceAttributeTotalGlobalMem: return device.totalGlobalMem;
    case hipDeviceAttributeUnifiedAddressing: return device.unifiedAddressing;
    case hipDeviceAttributeWarpSize: return device.warpSize;
    case kAttributeHostRegisterSupported: return device.hostRegisterSupported;
    case kAttributeWallClockRate: return kWallClockKhz;
    default: break;
  }
  const bool exists = (attribute >= 0 && attribute <= kLastCommonAttribute) ||
                      (attribute >= hipDeviceAttributeAmdSpecificBegin && attribute <= kAttributeWallClockRate);
  if (!exists) refuse(hipErrorInvalidValue, "there is no attribute {}", attribute);
  return 0;  // The rest are features that the device lacks, and their limits.
}

}  // namespace

extern "C" {

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  return call([&](Session& session) {
    required(properties) = common_properties<hipDeviceProp_t>(session, ordinal);
    properties->gcnArch = kArchNumber;
  });
}

hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_t* properties, int ordinal) {
  return hipGetDeviceProperties(properties, ordinal);
}

hipError_t hipGetDevicePropertiesR0600(Hip6Properties* properties, int ordinal) {
  return call([&](Session& session) { required(properties) = properties_of(session, ordinal); });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int ordinal) {
  return call([&](Session& session) {
    required(value) = clamp_to_int(attribute_of(properties_of(session, ordinal), attribute));
  });
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  return call([&](Session& session) {
    std::snprintf(&required(name), std::max(size, 0), "%s", properties_of(session, device).name);
  });
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return call([&](Session& session) { required(bytes) = properties_of(session, device).totalGlobalMem; });
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return call([&](Session& session) {
    const Hip6Properties properties = properties_of(session, device);
    required(major) = properties.major;
    required(minor) = properties.minor;
  });
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return call([&](Session& session) { required(uuid) = properties_of(session, device).uuid; });
}

hipError_t hipDeviceGetPCIBusId(char* text, int size, int ordinal) {
  return call([&](Session&) {
    check_device(ordinal);
    std::snprintf(&required(text), std::max(size, 0), "0000:00:00.0");
  });
}

hipError_t hipChooseDevice(int* ordinal, const hipDeviceProp_t* /*wanted*/) { return hipGetDevice(ordinal); }
hipError_t hipChooseDeviceR0000(int* ordinal, const hipDeviceProp_t* /*wanted*/) { return hipGetDevice(ordinal); }
hipError_t hipChooseDeviceR0600(int* ordinal, const Hip6Properties* /*wanted*/) { return hipGetDevice(ordinal); }

}  // extern "C"
}  // namespace lanewise::runtime::hip
