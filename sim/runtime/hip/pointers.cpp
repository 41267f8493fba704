// HIP's calls that describe memory or give advice about it.
#include <optional>

#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/hip/registry.h"

namespace lanewise::runtime::hip {
namespace {

constexpr int kNoDevice = -2;

struct Described : Allocation {
  Buffer buffer;
  bool is_registered = false;
};

std::optional<Described> describe(Session& session, const void* pointer) {
  const Address address = address_of(pointer);
  if (const auto* range = session.registered.range_at(address)) {
    return Described{{MemoryKind::Host, range->flags}, {range->start, range->bytes}, true};
  }
  const std::optional<Buffer> buffer = session.device.buffer_at(address);
  if (!buffer) return std::nullopt;
  const auto found = session.allocations.find(buffer->address);
  return Described{found != session.allocations.end() ? found->second : Allocation{}, *buffer};
}

Described known(Session& session, const void* pointer) {
  if (const std::optional<Described> memory = describe(session, pointer)) return *memory;
  refuse(hipErrorInvalidValue, "the pointer is not to memory that HIP allocated or registered");
}

// HIP 6 renumbered the types, and added one for managed memory.
u32 memory_type(MemoryKind kind) {
  if (kMajorVersion == 5) return kind == MemoryKind::Host ? hipMemoryTypeHost : hipMemoryTypeDevice;
  return kind == MemoryKind::Host ? 1 : kind == MemoryKind::Device ? 2 : 3;
}

void* device_pointer(Session& session, const void* pointer) {
  const Address address = address_of(pointer);
  return reinterpret_cast<void*>(known(session, pointer).is_registered ? session.registered.device_address(address)
                                                                       : address);
}

void* host_pointer(const Described& memory, const void* pointer) {
  return memory.kind == MemoryKind::Device ? nullptr : const_cast<void*>(pointer);
}

void get_attribute(Session& session, void* out, hipPointer_attribute attribute, void* pointer) {
  const Described memory = known(session, pointer);
  const auto give = [&]<class T>(T value) { required(static_cast<T*>(out)) = value; };
  switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(memory_type(memory.kind));
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(device_pointer(session, pointer));
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER: return give(host_pointer(memory, pointer));
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return give(u32{memory.kind == MemoryKind::Managed});
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give(0);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(memory.buffer.address);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return give(memory.buffer.bytes);
    default: refuse(hipErrorNotSupported, "Lanewise does not support attribute {}", static_cast<int>(attribute));
  }
}

}  // namespace

extern "C" {

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return call([&](Session& session) {
    if (kMajorVersion == 6 && pointer != nullptr && !describe(session, pointer)) {
      required(attributes) = {.device = kNoDevice};
      return;
    }
    const Described memory = known(session, pointer);
    required(attributes) = {.memoryType = static_cast<hipMemoryType>(memory_type(memory.kind)),
                            .devicePointer = device_pointer(session, pointer),
                            .hostPointer = host_pointer(memory, pointer),
                            .isManaged = memory.kind == MemoryKind::Managed,
                            .allocationFlags = memory.flags};
  });
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute, hipDeviceptr_t pointer) {
  return call([&](Session& session) { get_attribute(session, value, attribute, pointer); });
}

hipError_t hipHostGetDevicePointer(void** result, void* pointer, unsigned /*flags*/) {
  return call([&](Session& session) { required(result) = device_pointer(session, pointer); });
}

hipError_t hipHostGetFlags(unsigned* flags, void* pointer) {
  return call([&](Session& session) {
    const Described memory = known(session, pointer);
    if (memory.kind != MemoryKind::Host) refuse(hipErrorInvalidValue, "the pointer is not to pinned memory");
    required(flags) = memory.flags;
  });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* bytes, hipDeviceptr_t pointer) {
  return call([&](Session& session) {
    const Buffer buffer = known(session, pointer).buffer;
    if (start != nullptr) *start = reinterpret_cast<void*>(buffer.address);
    if (bytes != nullptr) *bytes = buffer.bytes;
  });
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* bytes) {
  return call([&](Session& session) { required(bytes) = known(session, pointer).buffer.bytes; });
}

hipError_t hipGetSymbolAddress(void** pointer, const void* symbol) {
  return call(
      [&](Session& session) { required(pointer) = reinterpret_cast<void*>(find_variable(session, symbol).address); });
}

hipError_t hipGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&](Session& session) { required(bytes) = find_variable(session, symbol).bytes; });
}

// There is one memory, so managed pages have nowhere to move to.
hipError_t hipMemPrefetchAsync(const void* pointer, size_t /*bytes*/, int /*device*/, hipStream_t stream) {
  return call([&](Session& session) {
    stream_of(session, stream);
    known(session, pointer);
  });
}

hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* pointer, size_t bytes, unsigned /*flags*/) {
  return hipMemPrefetchAsync(pointer, bytes, 0, stream);
}

hipError_t hipMemAdvise(const void* pointer, size_t /*bytes*/, hipMemoryAdvise /*advice*/, int /*device*/) {
  return call([&](Session& session) { known(session, pointer); });
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
