// HIP's calls that copy and set memory. An asynchronous one is done by the time it returns.
#include <cstring>

#include "sim/runtime/hip/registry.h"

namespace lanewise::runtime::hip {
namespace {

struct Shape {
  u64 width = 0;  // In bytes.
  u64 height = 1;

  bool empty() const { return width == 0 || height == 0; }
};

struct Rows {
  const void* start = nullptr;
  u64 pitch = 0;
};

struct Located {
  u8* bytes = nullptr;
  bool on_device = false;
};

// `must_be_hip_memory` keeps a stray pointer that the program calls a device's from being followed on the host.
Located locate(const Session& session, Rows rows, Shape shape, bool must_be_hip_memory, std::string_view role) {
  if (rows.start == nullptr) refuse(hipErrorInvalidValue, "the {} is null", role);
  if (shape.height > 1 && rows.pitch < shape.width) {
    refuse(hipErrorInvalidPitchValue, "the {}'s pitch, {}, is below the width, {}", role, rows.pitch, shape.width);
  }
  u64 extent = 0;
  if (__builtin_mul_overflow(rows.pitch, shape.height - 1, &extent) ||
      __builtin_add_overflow(extent, shape.width, &extent)) {
    refuse(hipErrorInvalidValue, "the {} is larger than memory", role);
  }

  const Address address = address_of(rows.start);
  if (!session.device.owns(address) && !must_be_hip_memory) return {reinterpret_cast<u8*>(address), false};
  try {
    u8* bytes = session.device.view(address, extent).data();
    return {bytes, kind_of(session, *session.device.buffer_at(address)) != MemoryKind::Host};
  } catch (const Error& error) {
    refuse(hipErrorInvalidValue, "in the {}, {}", role, error.what());
  }
}

void copy_rows(Session& session, Rows to, Rows from, Shape shape, hipMemcpyKind kind, hipStream_t stream) {
  check_stream(session, stream);
  if (shape.empty()) return;
  const bool both = kind == hipMemcpyDeviceToDevice;
  const Located target = locate(session, to, shape, both || kind == hipMemcpyHostToDevice, "destination");
  const Located source = locate(session, from, shape, both || kind == hipMemcpyDeviceToHost, "source");
  for (u64 row = 0; row < shape.height; ++row) {
    std::memmove(target.bytes + row * to.pitch, source.bytes + row * from.pitch, shape.width);
  }

  if (!target.on_device && !source.on_device) return;
  using enum Transfer::Kind;
  const Transfer::Kind way = !source.on_device ? ToDevice : target.on_device ? WithinDevice : FromDevice;
  session.device.spend({way, address_of(to.start), address_of(from.start), shape.width * shape.height});
}

hipError_t copy(Rows to, Rows from, Shape shape, hipMemcpyKind kind, hipStream_t stream = nullptr,
                const char* name = __builtin_FUNCTION()) {
  return call([&](Session& session) { copy_rows(session, to, from, shape, kind, stream); }, name);
}

template <class T>
hipError_t set(Rows to, T value, u64 count, u64 height, hipStream_t stream, const char* name = __builtin_FUNCTION()) {
  return call(
      [&](Session& session) {
        check_stream(session, stream);
        const Shape shape = {std::min(count, ~u64{0} / sizeof(T)) * sizeof(T), height};
        if (shape.empty()) return;
        u8* bytes = locate(session, to, shape, true, "destination").bytes;
        for (u64 row = 0; row < height; ++row, bytes += to.pitch) {
          for (u64 i = 0; i < count; ++i) std::memcpy(bytes + i * sizeof(T), &value, sizeof(T));
        }
        session.device.spend({.kind = Transfer::Kind::Fill, .to = address_of(to.start), .bytes = shape.width * height});
      },
      name);
}

Rows part_of_variable(Session& session, const void* symbol, u64 offset, u64 bytes) {
  const Buffer variable = find_variable(session, symbol);
  if (offset > variable.bytes || bytes > variable.bytes - offset) {
    refuse(hipErrorInvalidValue, "{} bytes from offset {} run past the end of a variable of {} bytes", bytes, offset,
           variable.bytes);
  }
  return {reinterpret_cast<const void*>(variable.address + offset)};
}

hipError_t copy_to_symbol(const void* symbol, const void* from, u64 bytes, u64 offset, hipMemcpyKind kind,
                          hipStream_t stream, const char* name = __builtin_FUNCTION()) {
  const auto body = [&](Session& session) {
    copy_rows(session, part_of_variable(session, symbol, offset, bytes), {from}, {bytes}, kind, stream);
  };
  return call(body, name);
}

hipError_t copy_from_symbol(void* to, const void* symbol, u64 bytes, u64 offset, hipMemcpyKind kind, hipStream_t stream,
                            const char* name = __builtin_FUNCTION()) {
  const auto body = [&](Session& session) {
    copy_rows(session, {to}, part_of_variable(session, symbol, offset, bytes), {bytes}, kind, stream);
  };
  return call(body, name);
}

}  // namespace

extern "C" {

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return copy({to}, {from}, {bytes}, kind);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, kind, stream);
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, kind, stream);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void* from, size_t bytes) {
  return copy({to}, {from}, {bytes}, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) {
  return copy({to}, {from}, {bytes}, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
  return copy({to}, {from}, {bytes}, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* from, size_t bytes, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind);
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind, stream);
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, nullptr);
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, stream);
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, nullptr);
}

hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, stream);
}

hipError_t hipGetSymbolAddress(void** pointer, const void* symbol) {
  return call(
      [&](Session& session) { required(pointer) = reinterpret_cast<void*>(find_variable(session, symbol).address); });
}

hipError_t hipGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&](Session& session) { required(bytes) = find_variable(session, symbol).bytes; });
}

hipError_t hipMemset(void* to, int value, size_t bytes) { return set<u8>({to}, value, bytes, 1, nullptr); }

hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return set<u8>({to}, value, bytes, 1, stream);
}

hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return set<u8>({to, pitch}, value, width, height, nullptr);
}

hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return set<u8>({to, pitch}, value, width, height, stream);
}

hipError_t hipMemsetD8(hipDeviceptr_t to, u8 value, size_t count) { return set({to}, value, count, 1, nullptr); }

hipError_t hipMemsetD16(hipDeviceptr_t to, u16 value, size_t count) { return set({to}, value, count, 1, nullptr); }

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) { return set({to}, value, count, 1, nullptr); }

hipError_t hipMemsetD8Async(hipDeviceptr_t to, u8 value, size_t count, hipStream_t stream) {
  return set({to}, value, count, 1, stream);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, u16 value, size_t count, hipStream_t stream) {
  return set({to}, value, count, 1, stream);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return set({to}, value, count, 1, stream);
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
