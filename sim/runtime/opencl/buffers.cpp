// Buffers and sub-buffers, and mapping them.
#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <span>

#include "sim/runtime/opencl/commands.h"
#include "sim/runtime/session.h"

using namespace lanewise;
using namespace lanewise::runtime;
using namespace lanewise::runtime::opencl;

namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostMemory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
  const bool conflict = std::popcount(flags & kKernelAccess) > 1 || std::popcount(flags & kHostAccess) > 1 ||
                        ((flags & CL_MEM_USE_HOST_PTR) != 0 && std::popcount(flags & kHostMemory) > 1);
  if (conflict || (flags & ~allowed) != 0) refuse(CL_INVALID_VALUE, "the flags {:#x} are not allowed", flags);
}

// A sub-buffer may narrow its parent's access, and inherits what it does not state.
cl_mem_flags sub_buffer_flags(cl_mem_flags own, cl_mem_flags parent) {
  check_flags(own, kKernelAccess | kHostAccess);
  if ((own & kKernelAccess) == 0) own |= parent & kKernelAccess;
  if ((own & kHostAccess) == 0) own |= parent & kHostAccess;
  const bool widens_kernel_access =
      (parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)) != 0 && (own & parent & kKernelAccess) == 0;
  const bool widens_host_access =
      (parent & kHostAccess) != 0 && (own & (parent | CL_MEM_HOST_NO_ACCESS) & kHostAccess) == 0;
  if (widens_kernel_access || widens_host_access) refuse(CL_INVALID_VALUE, "the flags allow more than the buffer's");
  return own | (parent & kHostMemory);
}

void check_map_flags(const Memory& buffer, cl_map_flags flags) {
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION && (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) != 0) {
    refuse(CL_INVALID_VALUE, "the flags {:#x} are not allowed", flags);
  }
  if ((flags & CL_MAP_READ) != 0) buffer.check_host_may_read();
  if ((flags & ~cl_map_flags{CL_MAP_READ}) != 0) buffer.check_host_may_write();
}

void check_no_overlap(const Memory& buffer, const Mapping& wanted) {
  for (const Mapping& other : buffer.mappings) {
    const bool overlap = other.offset < wanted.offset + wanted.bytes && wanted.offset < other.offset + other.bytes;
    if (overlap && other.writes && wanted.writes) refuse(CL_INVALID_OPERATION, "the region is mapped for writing");
  }
}

// The program uses the device's own bytes unless it brought memory of its own, so often only the time is spent.
// With CL_MEM_ALLOC_HOST_PTR both sides share the memory, and there is no copy.
void copy_out(const Memory& buffer, const Mapping& mapping) {
  if ((buffer.flags & CL_MEM_ALLOC_HOST_PTR) != 0) return;
  session::device().read(buffer.address + mapping.offset, {static_cast<u8*>(mapping.pointer), mapping.bytes});
}

void copy_back(const Memory& buffer, const Mapping& mapping) {
  if ((buffer.flags & CL_MEM_ALLOC_HOST_PTR) != 0) return;
  session::device().write(buffer.address + mapping.offset, {static_cast<u8*>(mapping.pointer), mapping.bytes});
}

}  // namespace

// Programs count on room for this much beside their code.
u64 opencl::max_buffer_bytes() { return session::config().machine.hbm.size_bytes / 4 * 3; }

Memory::~Memory() {
  for (const auto& [function, user_data] : std::views::reverse(destructor_callbacks)) {
    call_back(function, handle(), user_data);
  }
  // Freeing may fail to write sim.dump_buffers, and a destructor cannot throw.
  if (!parent && address != 0) session::enter([&] { session::device().free(address); });
}

void Memory::check_range(size_t offset, size_t count) const {
  if (count == 0) refuse(CL_INVALID_VALUE, "the size is zero");
  if (offset <= bytes && count <= bytes - offset) return;
  refuse(CL_INVALID_VALUE, "{} bytes from offset {} run past the end of a buffer of {} bytes", count, offset, bytes);
}

void Memory::check_host_may_read() const {
  if ((flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0) return;
  refuse(CL_INVALID_OPERATION, "the buffer's flags do not let the host read it");
}

void Memory::check_host_may_write() const {
  if ((flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0) return;
  refuse(CL_INVALID_OPERATION, "the buffer's flags do not let the host write it");
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* error) {
  return create(error, [&] {
    const auto buffer = std::make_shared<Memory>();
    buffer->context = Context::of(context).ref();
    check_flags(flags, kKernelAccess | kHostAccess | kHostMemory);
    const u64 most = max_buffer_bytes();
    if (bytes == 0 || bytes > most) refuse(CL_INVALID_BUFFER_SIZE, "a buffer has 1 to {} bytes, not {}", most, bytes);
    if ((host != nullptr) != ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)) {
      refuse(CL_INVALID_HOST_PTR, "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
    }
    Device& device = session::device();
    refusing_with(CL_MEM_OBJECT_ALLOCATION_FAILURE,
                  [&] { buffer->address = device.allocate(bytes, session::kPageBytes); });
    buffer->flags = flags != 0 ? flags : CL_MEM_READ_WRITE;
    buffer->bytes = bytes;
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) buffer->host = static_cast<u8*>(host);
    if (host != nullptr) device.write(buffer->address, {static_cast<u8*>(host), bytes});
    return buffer->retain();
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* error) {
  return create(error, [&] {
    Memory& parent = Memory::of(handle);
    if (parent.parent) refuse(CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    if (type != CL_BUFFER_CREATE_TYPE_REGION) refuse(CL_INVALID_VALUE, "the type is not CL_BUFFER_CREATE_TYPE_REGION");
    require_pointer(info, "the region");
    const auto [origin, bytes] = *static_cast<const cl_buffer_region*>(info);
    if (bytes == 0) refuse(CL_INVALID_BUFFER_SIZE, "the size is zero");
    parent.check_range(origin, bytes);

    const auto buffer = std::make_shared<Memory>();
    buffer->flags = sub_buffer_flags(flags, parent.flags);
    if (origin % kBufferAlignBytes != 0) {
      refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin, {}, is not a multiple of {}", origin, kBufferAlignBytes);
    }
    buffer->context = parent.context;
    buffer->parent = parent.ref();
    buffer->address = parent.address + origin;
    buffer->bytes = bytes;
    if (parent.host != nullptr) buffer->host = parent.host + origin;
    return buffer->retain();
  });
}

cl_int clRetainMemObject(cl_mem buffer) {
  return call([&] { Memory::of(buffer).retain(); });
}

cl_int clReleaseMemObject(cl_mem buffer) {
  return call([&] { Memory::of(buffer).release(); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void (*function)(cl_mem, void*), void* user_data) {
  return call([&] {
    Memory& buffer = Memory::of(handle);
    if (function == nullptr) refuse(CL_INVALID_VALUE, "the callback is null");
    buffer.destructor_callbacks.emplace_back(function, user_data);
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Memory& buffer = Memory::of(handle);
    switch (name) {
      case CL_MEM_TYPE: return answer.as<cl_mem_object_type>(CL_MEM_OBJECT_BUFFER);
      case CL_MEM_FLAGS: return answer.as<cl_mem_flags>(buffer.flags);
      case CL_MEM_SIZE: return answer.as<size_t>(buffer.bytes);
      case CL_MEM_HOST_PTR: return answer.as<void*>(buffer.host);
      case CL_MEM_MAP_COUNT: return answer.as<cl_uint>(buffer.mappings.size());
      case CL_MEM_REFERENCE_COUNT: return answer.as<cl_uint>(buffer.references());
      case CL_MEM_CONTEXT: return answer.as<cl_context>(buffer.context->handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT: return answer.as<cl_mem>(buffer.parent ? buffer.parent->handle() : nullptr);
      case CL_MEM_OFFSET: return answer.as<size_t>(buffer.parent ? buffer.address - buffer.parent->address : 0);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue_handle, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint count, const cl_event* waits, cl_event* event,
                         cl_int* error) {
  return create(error, [&] {
    Queue& queue = Queue::of(queue_handle);
    const Ref<Memory> buffer = in_context_of(queue, Memory::of(handle)).ref();
    buffer->check_range(offset, bytes);
    check_map_flags(*buffer, flags);
    u8* start = buffer->host != nullptr ? buffer->host : session::device().view(buffer->address, buffer->bytes).data();
    const Mapping mapping{.pointer = start + offset, .offset = offset, .bytes = bytes, .writes = flags != CL_MAP_READ};
    check_no_overlap(*buffer, mapping);
    enqueue(queue, CL_COMMAND_MAP_BUFFER, {count, waits, event, blocking}, [=] {
      if (flags != CL_MAP_WRITE_INVALIDATE_REGION) copy_out(*buffer, mapping);
    });
    buffer->mappings.push_back(mapping);
    return mapping.pointer;
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue_handle, cl_mem handle, void* pointer, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(queue_handle);
    const Ref<Memory> buffer = in_context_of(queue, Memory::of(handle)).ref();
    const auto found = std::ranges::find(buffer->mappings, pointer, &Mapping::pointer);
    if (found == buffer->mappings.end()) refuse(CL_INVALID_VALUE, "the buffer is not mapped at that pointer");
    enqueue(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {count, waits, event}, [buffer, mapping = *found] {
      if (mapping.writes) copy_back(*buffer, mapping);
    });
    buffer->mappings.erase(found);
  });
}

// A buffer is always on the device.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue_handle, cl_uint buffer_count, const cl_mem* buffers,
                                  cl_mem_migration_flags flags, cl_uint count, const cl_event* waits, cl_event* event) {
  return call([&] {
    Queue& queue = Queue::of(queue_handle);
    if (buffer_count == 0 || buffers == nullptr) refuse(CL_INVALID_VALUE, "the list of buffers is empty");
    for (cl_mem buffer : std::span(buffers, buffer_count)) in_context_of(queue, Memory::of(buffer));
    constexpr cl_mem_migration_flags kKnown = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    if ((flags & ~kKnown) != 0) refuse(CL_INVALID_VALUE, "the flags {:#x} are not allowed", flags);
    enqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, waits, event});
  });
}
