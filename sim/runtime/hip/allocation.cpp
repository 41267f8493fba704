// HIP's calls that allocate and free memory. Host and managed memory are device memory too, as on an MI300A.
#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/hip/session.h"
#include "sim/runtime/session.h"

namespace lanewise::runtime::hip {
namespace {

constexpr u64 kPitchGranule = 256;

// There is one pool, and freed memory leaves it at once.
struct Pool {
  u64 release_threshold = 0;
} the_pool;

Pool& pool_of(hipMemPool_t pool) {
  if (address_of(pool) != address_of(&the_pool)) refuse(hipErrorInvalidValue, "the pool is not the default one");
  return the_pool;
}

u64& pool_attribute(hipMemPool_t pool, hipMemPoolAttr attribute) {
  if (attribute == hipMemPoolAttrReleaseThreshold) return pool_of(pool).release_threshold;
  refuse(hipErrorNotSupported, "Lanewise does not support attribute {}", static_cast<int>(attribute));
}

void allocate_into(Session& session, void** pointer, u64 bytes, MemoryKind kind, unsigned flags = 0) {
  required(pointer) = nullptr;
  if (bytes > 0) *pointer = allocate(session, bytes, kind, flags);
}

void allocate_rows(Session& session, void** pointer, size_t* pitch, u64 width, u64 height, u64 depth = 1) {
  required(pitch) = round_up(width, kPitchGranule);
  u64 bytes = 0;
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes) ||
      __builtin_mul_overflow(bytes, depth, &bytes)) {
    refuse(hipErrorOutOfMemory, "{} x {} rows of {} bytes do not fit in memory", height, depth, width);
  }
  allocate_into(session, pointer, bytes, MemoryKind::Device);
}

// Gives the step that frees it.
std::function<void()> disown(Session& session, void* pointer) {
  const auto found = session.allocations.find(address_of(pointer));
  if (found == session.allocations.end() || found->second.is_variable) {
    refuse(hipErrorInvalidValue, "no allocation starts at {}", pointer);
  }
  session.allocations.erase(found);
  return [&session, pointer] { session.device.free(address_of(pointer)); };
}

void release(Session& session, void* pointer) {
  if (pointer == nullptr) return;
  wait_for_all(session);
  disown(session, pointer)();
}

}  // namespace

void* allocate(Session& session, u64 bytes, MemoryKind kind, unsigned flags) {
  if (kind != MemoryKind::Device && !session.device.shares_host_addresses()) {
    bad_input("host and managed memory are not available: something else in this process took the GPU's addresses");
  }
  Address address = 0;
  refusing_with(hipErrorOutOfMemory, [&] { address = session.device.allocate(bytes, session::kPageBytes); });
  session.allocations[address] = {kind, flags};
  return reinterpret_cast<void*>(address);
}

MemoryKind kind_of(const Session& session, const Buffer& buffer) {
  const auto found = session.allocations.find(buffer.address);
  return found != session.allocations.end() ? found->second.kind : MemoryKind::Device;
}

extern "C" {

hipError_t hipMalloc(void** pointer, size_t bytes) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Device); });
}

hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) {
  return call([&](Session& session) {
    stream_of(session, stream);
    allocate_into(session, pointer, bytes, MemoryKind::Device);
  });
}

hipError_t hipMallocFromPoolAsync(void** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  const hipError_t status = call([&](Session&) { pool_of(pool); });
  return status != hipSuccess ? status : hipMallocAsync(pointer, bytes, stream);
}

hipError_t hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned flags) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Device, flags); });
}

hipError_t hipMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call([&](Session& session) { allocate_rows(session, pointer, pitch, width, height); });
}

hipError_t hipMemAllocPitch(hipDeviceptr_t* pointer, size_t* pitch, size_t width, size_t height, unsigned /*element*/) {
  return hipMallocPitch(pointer, pitch, width, height);
}

hipError_t hipMalloc3D(hipPitchedPtr* box, hipExtent extent) {
  return call([&](Session& session) {
    required(box) = {.xsize = extent.width, .ysize = extent.height};
    allocate_rows(session, &box->ptr, &box->pitch, extent.width, extent.height, extent.depth);
  });
}

hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Managed, flags); });
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
  return call([&](Session& session) { allocate_into(session, pointer, bytes, MemoryKind::Host, flags); });
}

hipError_t hipMemAllocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, 0); }

hipError_t hipHostAlloc(void** pointer, size_t bytes, unsigned flags) { return hipHostMalloc(pointer, bytes, flags); }

hipError_t hipMallocHost(void** pointer, size_t bytes) { return hipHostMalloc(pointer, bytes, 0); }

hipError_t hipFree(void* pointer) {
  return call([&](Session& session) { release(session, pointer); });
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  return call([&](Session& session) {
    stream_of(session, stream);
    if (pointer != nullptr) submit(session, stream, {.on_end = disown(session, pointer)});
  });
}

hipError_t hipHostFree(void* pointer) {
  return call([&](Session& session) { release(session, pointer); });
}

hipError_t hipFreeHost(void* pointer) { return hipHostFree(pointer); }

hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&](Session& session) {
    const Address address = address_of(pointer);
    if (pointer == nullptr || bytes == 0 || address + bytes < address)
      refuse(hipErrorInvalidValue, "the range is empty");
    if (session.device.owns(address) || !session.registered.add(address, bytes, flags)) {
      refuse(hipErrorHostMemoryAlreadyRegistered, "HIP already knows some of the range");
    }
  });
}

hipError_t hipHostUnregister(void* pointer) {
  return call([&](Session& session) {
    wait_for_all(session);
    if (!session.registered.remove(address_of(pointer))) {
      refuse(hipErrorHostMemoryNotRegistered, "no registered range starts at {}", pointer);
    }
  });
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) {
  return call([&](Session& session) {
    required(free) = session.device.free_bytes();
    required(total) = session.config.machine.hbm.size_bytes;
  });
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int ordinal) {
  return call([&](Session&) {
    check_device(ordinal);
    required(pool) = reinterpret_cast<hipMemPool_t>(&the_pool);
  });
}

hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int ordinal) { return hipDeviceGetDefaultMemPool(pool, ordinal); }

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return call([&](Session&) { pool_attribute(pool, attribute) = required(static_cast<u64*>(value)); });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void* value) {
  return call([&](Session&) { required(static_cast<u64*>(value)) = pool_attribute(pool, attribute); });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t /*bytes_to_keep*/) {
  return call([&](Session&) { pool_of(pool); });
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
