// HIP's calls that allocate, free and describe memory. Host and managed memory are device memory too, as on an MI300A.
#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {
namespace {

constexpr u64 kPitchGranule = 256;
// Real GPUs map large pages, and so some programs that work there run a little past the end of a buffer.
constexpr u64 kPageBytes = 65536;

void allocate_into(Session& session, void** pointer, u64 bytes, MemoryKind kind) {
  required(pointer) = nullptr;
  if (bytes > 0) *pointer = allocate(session, bytes, kind);
}

void release(Session& session, void* pointer) {
  if (pointer == nullptr) return;
  if (session.allocations.erase(address_of(pointer)) == 0) {
    refuse(hipErrorInvalidValue, "no allocation starts at {}", pointer);
  }
  session.device.free(address_of(pointer));
}

Buffer buffer_holding(const Session& session, const void* pointer) {
  const std::optional<Buffer> buffer = session.device.buffer_at(address_of(pointer));
  if (!buffer) refuse(hipErrorInvalidValue, "the pointer is not to memory that HIP allocated");
  return *buffer;
}

}  // namespace

void* allocate(Session& session, u64 bytes, MemoryKind kind) {
  if (kind != MemoryKind::Device && !session.device.shares_host_addresses()) {
    bad_input("host and managed memory are not available: something else in this process took the GPU's addresses");
  }
  Address address = 0;
  refusing_with(hipErrorOutOfMemory, [&] { address = session.device.allocate(bytes, kPageBytes); });
  session.allocations[address] = kind;
  return reinterpret_cast<void*>(address);
}

MemoryKind kind_of(const Session& session, const Buffer& buffer) {
  const auto found = session.allocations.find(buffer.address);
  return found != session.allocations.end() ? found->second : MemoryKind::Device;
}

extern "C" {

hipError_t hipMalloc(void** pointer, size_t bytes) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Device); });
}

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return call([&](Session& session) {
    check_stream(session, stream);
    allocate_into(session, pointer, bytes, MemoryKind::Device);
  });
}

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call([&](Session& session) {
    required(pitch) = round_up(width, kPitchGranule);
    u64 bytes = 0;
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes)) {
      refuse(hipErrorOutOfMemory, "{} rows of {} bytes do not fit in memory", height, width);
    }
    allocate_into(session, pointer, bytes, MemoryKind::Device);
  });
}

hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Managed); });
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Host); });
}

hipError_t hipHostAlloc(void** pointer, size_t bytes, unsigned flags) { return hipHostMalloc(pointer, bytes, flags); }

hipError_t hipMallocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, 0); }

hipError_t hipFree(void* pointer) {
  return call([&](Session& session) { release(session, pointer); });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return call([&](Session& session) {
    check_stream(session, stream);
    release(session, pointer);
  });
}

hipError_t hipHostFree(void* pointer) {
  return call([&](Session& session) { release(session, pointer); });
}

hipError_t hipFreeHost(void* pointer) { return hipHostFree(pointer); }

hipError_t hipHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned /*flags*/) {
  return call([&](Session& session) {
    buffer_holding(session, host_pointer);
    required(device_pointer) = host_pointer;
  });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return call([&](Session& session) {
    required(free) = session.device.free_bytes();
    required(total) = session.config.machine.hbm.size_bytes;
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return call([&](Session& session) {
    const MemoryKind kind = kind_of(session, buffer_holding(session, pointer));
    void* same = const_cast<void*>(pointer);
    required(attributes) = {.memoryType = kind == MemoryKind::Host ? hipMemoryTypeHost : hipMemoryTypeDevice,
                            .devicePointer = same,
                            .hostPointer = kind == MemoryKind::Device ? nullptr : same,
                            .isManaged = kind == MemoryKind::Managed};
  });
}

// There is one memory, so managed pages have nowhere to move to.
hipError_t hipMemPrefetchAsync(const void* pointer, size_t /*bytes*/, int /*device*/, hipStream_t stream) {
  return call([&](Session& session) {
    check_stream(session, stream);
    buffer_holding(session, pointer);
  });
}

hipError_t hipMemAdvise(const void* pointer, size_t /*bytes*/, hipMemoryAdvise /*advice*/, int /*device*/) {
  return call([&](Session& session) { buffer_holding(session, pointer); });
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
