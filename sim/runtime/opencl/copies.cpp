// Reads, writes, copies and fills. A plain range is a box of one row.
#include <llvm/Support/MathExtras.h>

#include <array>
#include <bit>
#include <cstring>

#include "sim/runtime/host_memory.h"
#include "sim/runtime/opencl/commands.h"
#include "sim/runtime/session.h"

using namespace lanewise;
using namespace lanewise::runtime;
using namespace lanewise::runtime::opencl;

namespace {

// Rows of bytes within a buffer or the host's memory. They lie in rising order.
struct Box {
  size_t offset = 0;
  size_t row_bytes = 0;
  size_t rows_per_slice = 1;
  size_t slices = 1;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  size_t rows() const { return rows_per_slice * slices; }
  size_t row(size_t index) const {
    return offset + index / rows_per_slice * slice_pitch + index % rows_per_slice * row_pitch;
  }
  size_t extent() const {
    return llvm::SaturatingMultiplyAdd(slices - 1, slice_pitch,
                                       llvm::SaturatingMultiplyAdd(rows_per_slice - 1, row_pitch, row_bytes));
  }
};

Box box_of(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  require_pointer(origin, "an origin");
  require_pointer(region, "the region");
  if (region[0] == 0 || region[1] == 0 || region[2] == 0) refuse(CL_INVALID_VALUE, "the region is empty");
  if (row_pitch == 0) row_pitch = region[0];
  if (row_pitch < region[0]) refuse(CL_INVALID_VALUE, "a row pitch of {} is less than a row", row_pitch);
  const size_t slice_bytes = llvm::SaturatingMultiply(region[1], row_pitch);
  if (slice_pitch == 0) slice_pitch = slice_bytes;
  if (slice_pitch < slice_bytes || slice_pitch % row_pitch != 0) {
    refuse(CL_INVALID_VALUE, "a slice pitch of {} is less than a slice, or is not whole rows", slice_pitch);
  }
  const size_t offset =
      llvm::SaturatingMultiplyAdd(origin[2], slice_pitch, llvm::SaturatingMultiplyAdd(origin[1], row_pitch, origin[0]));
  return {offset, region[0], region[1], region[2], row_pitch, slice_pitch};
}

// One end of a copy.
struct Place {
  Ref<Memory> buffer;  // Null for the host.
  u8* host = nullptr;
  Box box;

  Address address(size_t row = 0) const { return buffer ? buffer->address + box.row(row) : 0; }
  u8* start() const { return buffer ? session::device().view(buffer->address, buffer->bytes).data() : host; }
};

Place in_buffer(Memory& buffer, const Box& box) {
  buffer.check_range(box.offset, box.extent());
  return {.buffer = buffer.ref(), .box = box};
}

Place on_host(const void* pointer, const Box& box) {
  require_pointer(pointer, "the host pointer");
  return {.host = static_cast<u8*>(const_cast<void*>(pointer)), .box = box};
}

bool overlap(const Place& a, const Place& b) {
  for (size_t i = 0, j = 0; i < a.box.rows() && j < b.box.rows();) {
    const Address first = a.address(i), second = b.address(j);
    if (first < second + b.box.row_bytes && second < first + a.box.row_bytes) return true;
    ++(first < second ? i : j);
  }
  return false;
}

void enqueue_copy(Queue& queue, cl_command_type type, const Ordering& ordering, const Place& to, const Place& from) {
  if (!to.buffer) from.buffer->check_host_may_read();
  if (!from.buffer) to.buffer->check_host_may_write();
  if (to.buffer && from.buffer && overlap(to, from)) refuse(CL_MEM_COPY_OVERLAP, "the two regions overlap");
  enqueue(queue, type, ordering, [=] {
    u8 *target = to.start(), *source = from.start();
    const size_t rows = to.box.rows(), row_bytes = to.box.row_bytes;
    for (size_t i = 0; i < rows; ++i) std::memmove(target + to.box.row(i), source + from.box.row(i), row_bytes);
    using enum Transfer::Kind;
    session::device().spend({.kind = !from.buffer ? ToDevice : (to.buffer ? WithinDevice : FromDevice),
                             .to = to.address(),
                             .from = from.address(),
                             .bytes = rows * row_bytes});
  });
}

Memory& buffer_for(const Queue& queue, cl_mem buffer) { return in_context_of(queue, Memory::of(buffer)); }

}  // namespace

cl_int clEnqueueReadBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           void* host, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    const Place from = in_buffer(buffer_for(queue, buffer), {offset, bytes});
    enqueue_copy(queue, CL_COMMAND_READ_BUFFER, {count, waits, event, blocking}, on_host(host, {0, bytes}), from);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                            const void* host, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    const Place to = in_buffer(buffer_for(queue, buffer), {offset, bytes});
    enqueue_copy(queue, CL_COMMAND_WRITE_BUFFER, {count, waits, event, blocking}, to, on_host(host, {0, bytes}));
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue handle, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    Memory &from = buffer_for(queue, source), &to = buffer_for(queue, target);
    enqueue_copy(queue, CL_COMMAND_COPY_BUFFER, {count, waits, event}, in_buffer(to, {target_offset, bytes}),
                 in_buffer(from, {source_offset, bytes}));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void* host, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    Memory& from = buffer_for(queue, buffer);
    enqueue_copy(queue, CL_COMMAND_READ_BUFFER_RECT, {count, waits, event, blocking},
                 on_host(host, box_of(host_origin, region, host_row_pitch, host_slice_pitch)),
                 in_buffer(from, box_of(origin, region, row_pitch, slice_pitch)));
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void* host, cl_uint count,
                                const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    Memory& to = buffer_for(queue, buffer);
    enqueue_copy(queue, CL_COMMAND_WRITE_BUFFER_RECT, {count, waits, event, blocking},
                 in_buffer(to, box_of(origin, region, row_pitch, slice_pitch)),
                 on_host(host, box_of(host_origin, region, host_row_pitch, host_slice_pitch)));
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem source, cl_mem target, const size_t* source_origin,
                               const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                               cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    Memory &from = buffer_for(queue, source), &to = buffer_for(queue, target);
    const Box from_box = box_of(source_origin, region, source_row_pitch, source_slice_pitch);
    const Box to_box = box_of(target_origin, region, target_row_pitch, target_slice_pitch);
    if (source == target && from_box.row_pitch != to_box.row_pitch && from_box.slice_pitch != to_box.slice_pitch) {
      refuse(CL_INVALID_VALUE, "within one buffer, the row pitches or the slice pitches must be equal");
    }
    enqueue_copy(queue, CL_COMMAND_COPY_BUFFER_RECT, {count, waits, event}, in_buffer(to, to_box),
                 in_buffer(from, from_box));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue handle, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(handle);
    const Ref<Memory> to = buffer_for(queue, buffer).ref();
    if (bytes != 0) to->check_range(offset, bytes);
    require_pointer(pattern, "the pattern");
    if (!std::has_single_bit(pattern_bytes) || pattern_bytes > sizeof(cl_long16)) {
      refuse(CL_INVALID_VALUE, "a pattern has 1, 2, 4 and so on to 128 bytes, not {}", pattern_bytes);
    }
    if (offset % pattern_bytes != 0 || bytes % pattern_bytes != 0) {
      refuse(CL_INVALID_VALUE, "the offset and the size must be multiples of the pattern's {} bytes", pattern_bytes);
    }
    refusing_with(CL_OUT_OF_HOST_MEMORY, [&] { require_host_memory(bytes); });
    const auto* start = static_cast<const u8*>(pattern);
    enqueue(queue, CL_COMMAND_FILL_BUFFER, {count, waits, event},
            [=, copy = std::vector<u8>(start, start + pattern_bytes)] {
              session::device().fill(to->address + offset, bytes, copy);
            });
  });
}
