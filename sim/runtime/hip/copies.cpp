// HIP's calls that copy and set memory.
#include <cstring>

#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/hip/registry.h"
#include "sim/runtime/host_memory.h"

namespace lanewise::runtime::hip {
namespace {

struct Shape {
  u64 width = 0;  // In bytes.
  u64 height = 1;
  u64 depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
  u64 rows() const { return height * depth; }
  u64 bytes() const { return width * rows(); }
};

struct Rows {
  const void* start = nullptr;
  u64 pitch = 0;
  u64 slice_pitch = 0;
};

struct Issue {
  hipStream_t stream = nullptr;
  bool blocks = false;
};

constexpr Issue kBlocking = {.blocks = true};

enum class Place : u8 { Device, Pinned, Pageable };

struct Located {
  u8* bytes = nullptr;
  Rows rows;
  Place place = Place::Pageable;
  bool is_registered = false;

  // Work may still be queued at exit, when the program's own memory is gone.
  bool is_there(const Session& session) const {
    return !is_registered || session.registered.range_at(address_of(bytes)) != nullptr;
  }

  u8* row(const Shape& shape, u64 number) const {
    return bytes + number / shape.height * rows.slice_pitch + number % shape.height * rows.pitch;
  }
};

// `must_be_hip_memory` keeps a stray pointer that the program calls a device's from being followed on the host.
Located locate(Session& session, Rows rows, Shape shape, bool must_be_hip_memory, std::string_view role) {
  if (rows.start == nullptr) refuse(hipErrorInvalidValue, "the {} is null", role);
  if (shape.height > 1 && rows.pitch < shape.width) {
    refuse(hipErrorInvalidPitchValue, "the {}'s pitch, {}, is below the width, {}", role, rows.pitch, shape.width);
  }
  u64 slice = 0;
  u64 extent = 0;
  if (__builtin_mul_overflow(rows.pitch, shape.height - 1, &slice) ||
      __builtin_add_overflow(slice, shape.width, &slice) ||
      __builtin_mul_overflow(rows.slice_pitch, shape.depth - 1, &extent) ||
      __builtin_add_overflow(extent, slice, &extent)) {
    refuse(hipErrorInvalidValue, "the {} is larger than memory", role);
  }
  if (shape.depth > 1 && rows.slice_pitch < slice) refuse(hipErrorInvalidValue, "the {}'s slices overlap", role);

  const Address address = address_of(rows.start);
  u8* on_host = reinterpret_cast<u8*>(address);
  if (const auto* range = session.registered.range_at(address); range && extent <= range->end() - address) {
    return {on_host, rows, Place::Pinned, true};
  }
  if (!session.device.owns(address) && !must_be_hip_memory) return {on_host, rows, Place::Pageable};
  try {
    u8* bytes = session.device.view(address, extent).data();
    const bool pinned = kind_of(session, *session.device.buffer_at(address)) == MemoryKind::Host;
    return {bytes, rows, pinned ? Place::Pinned : Place::Device};
  } catch (const Error& error) {
    refuse(hipErrorInvalidValue, "in the {}, {}", role, error.what());
  }
}

void move_bytes(const Located& to, const Located& from, const Shape& shape) {
  for (u64 row = 0; row < shape.rows(); ++row) std::memmove(to.row(shape, row), from.row(shape, row), shape.width);
}

// The program may reuse pageable memory as soon as the call returns, so a queued copy takes the bytes with it.
std::shared_ptr<u8[]> stage(Located& source, const Shape& shape) {
  const std::shared_ptr<u8[]> bytes(new u8[shape.bytes()]);
  const Located staged = {bytes.get(), {nullptr, shape.width, shape.width * shape.height}, source.place};
  move_bytes(staged, source, shape);
  source = staged;
  return bytes;
}

void issue_work(Session& session, Issue issue, Work work) {
  const WorkId id = submit(session, issue.stream, std::move(work));
  if (issue.blocks) wait(session, id);
}

void copy_rows(Session& session, Rows to, Rows from, Shape shape, hipMemcpyKind kind, Issue issue) {
  stream_of(session, issue.stream);
  if (shape.empty()) return;
  const bool both = kind == hipMemcpyDeviceToDevice;
  const Located target = locate(session, to, shape, both || kind == hipMemcpyHostToDevice, "destination");
  Located source = locate(session, from, shape, both || kind == hipMemcpyDeviceToHost, "source");

  // A callback may have yet to write the source.
  const bool may_stage = session.queued_callbacks == 0 && !runs_at_once(session, issue.stream);
  issue.blocks |= target.place == Place::Pageable || (source.place == Place::Pageable && !may_stage);
  const std::shared_ptr<u8[]> staged =
      source.place == Place::Pageable && !issue.blocks ? stage(source, shape) : nullptr;

  Work work{.on_end = [&session, target, source, shape, staged] {
    if (target.is_there(session) && source.is_there(session)) move_bytes(target, source, shape);
  }};
  if (target.place == Place::Device || source.place == Place::Device) {
    using enum Transfer::Kind;
    const Transfer::Kind way = source.place != Place::Device   ? ToDevice
                               : target.place == Place::Device ? WithinDevice
                                                               : FromDevice;
    work.what = Transfer{way, address_of(to.start), address_of(from.start), shape.bytes()};
  }
  issue_work(session, issue, std::move(work));
}

hipError_t copy(Rows to, Rows from, Shape shape, hipMemcpyKind kind, Issue issue = kBlocking,
                const char* name = __builtin_FUNCTION()) {
  return call([&](Session& session) { copy_rows(session, to, from, shape, kind, issue); }, name);
}

Rows rows_from(const hipPitchedPtr& box, const hipPos& corner = {}) {
  const u64 slice_pitch = box.pitch * box.ysize;
  const u64 offset = box.ptr == nullptr ? 0 : corner.z * slice_pitch + corner.y * box.pitch + corner.x;
  return {reinterpret_cast<const void*>(address_of(box.ptr) + offset), box.pitch, slice_pitch};
}

Shape shape_of(const hipExtent& extent) { return {extent.width, extent.height, extent.depth}; }

hipError_t copy_box(const hipMemcpy3DParms* parameters, Issue issue, const char* name = __builtin_FUNCTION()) {
  const auto body = [&](Session& session) {
    const hipMemcpy3DParms& box = required(parameters);
    if (box.srcArray != nullptr || box.dstArray != nullptr) refuse(hipErrorNotSupported, "Lanewise has no arrays");
    copy_rows(session, rows_from(box.dstPtr, box.dstPos), rows_from(box.srcPtr, box.srcPos), shape_of(box.extent),
              box.kind, issue);
  };
  return call(body, name);
}

// The shape's width counts values.
template <class T>
hipError_t set(Rows to, T value, Shape shape, Issue issue, const char* name = __builtin_FUNCTION()) {
  shape.width = std::min(shape.width, ~u64{0} / sizeof(T)) * sizeof(T);
  const auto body = [&](Session& session) {
    stream_of(session, issue.stream);
    if (shape.empty()) return;
    const Located target = locate(session, to, shape, true, "destination");
    refusing_with(hipErrorOutOfMemory, [&] { require_host_memory(shape.bytes()); });
    Work work{.on_end = [&session, target, shape, value] {
      if (!target.is_there(session)) return;
      for (u64 row = 0; row < shape.rows(); ++row) {
        u8* bytes = target.row(shape, row);
        for (u64 i = 0; i < shape.width; i += sizeof(T)) std::memcpy(bytes + i, &value, sizeof(T));
      }
    }};
    const Address address = address_of(to.start);
    if (session.device.owns(address))
      work.what = Transfer{.kind = Transfer::Kind::Fill, .to = address, .bytes = shape.bytes()};
    issue_work(session, issue, std::move(work));
  };
  return call(body, name);
}

Rows part_of_variable(Session& session, const void* symbol, u64 offset, u64 bytes) {
  const Buffer variable = find_variable(session, symbol);
  if (offset > variable.bytes || bytes > variable.bytes - offset) {
    refuse(hipErrorInvalidValue, "{} bytes from offset {} run past the end of a variable of {} bytes", bytes, offset,
           variable.bytes);
  }
  return {reinterpret_cast<const void*>(variable.address + offset)};
}

hipError_t copy_to_symbol(const void* symbol, const void* from, u64 bytes, u64 offset, hipMemcpyKind kind, Issue issue,
                          const char* name = __builtin_FUNCTION()) {
  const auto body = [&](Session& session) {
    copy_rows(session, part_of_variable(session, symbol, offset, bytes), {from}, {bytes}, kind, issue);
  };
  return call(body, name);
}

hipError_t copy_from_symbol(void* to, const void* symbol, u64 bytes, u64 offset, hipMemcpyKind kind, Issue issue,
                            const char* name = __builtin_FUNCTION()) {
  const auto body = [&](Session& session) {
    copy_rows(session, {to}, part_of_variable(session, symbol, offset, bytes), {bytes}, kind, issue);
  };
  return call(body, name);
}

}  // namespace

extern "C" {

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return copy({to}, {from}, {bytes}, kind);
}

hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, kind, {stream});
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, kind, {stream, true});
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
  return copy({to}, {from}, {bytes}, hipMemcpyHostToDevice, {stream});
}

hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, hipMemcpyDeviceToHost, {stream});
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  return copy({to}, {from}, {bytes}, hipMemcpyDeviceToDevice, {stream});
}

hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind);
}

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind, {stream});
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms* box) { return copy_box(box, kBlocking); }

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* box, hipStream_t stream) { return copy_box(box, {stream}); }

hipError_t hipMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, kBlocking);
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, {stream});
}

hipError_t hipMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, kBlocking);
}

hipError_t hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, {stream});
}

hipError_t hipMemset(void* to, int value, size_t bytes) { return set<u8>({to}, value, {bytes}, kBlocking); }

hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) {
  return set<u8>({to}, value, {bytes}, {stream});
}

hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return set<u8>({to, pitch}, value, {width, height}, kBlocking);
}

hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return set<u8>({to, pitch}, value, {width, height}, {stream});
}

hipError_t hipMemset3D(hipPitchedPtr box, int value, hipExtent extent) {
  return set<u8>(rows_from(box), value, shape_of(extent), kBlocking);
}

hipError_t hipMemset3DAsync(hipPitchedPtr box, int value, hipExtent extent, hipStream_t stream) {
  return set<u8>(rows_from(box), value, shape_of(extent), {stream});
}

hipError_t hipMemsetD8(hipDeviceptr_t to, u8 value, size_t count) { return set({to}, value, {count}, kBlocking); }

hipError_t hipMemsetD16(hipDeviceptr_t to, u16 value, size_t count) { return set({to}, value, {count}, kBlocking); }

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) { return set({to}, value, {count}, kBlocking); }

hipError_t hipMemsetD8Async(hipDeviceptr_t to, u8 value, size_t count, hipStream_t stream) {
  return set({to}, value, {count}, {stream});
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, u16 value, size_t count, hipStream_t stream) {
  return set({to}, value, {count}, {stream});
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return set({to}, value, {count}, {stream});
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
