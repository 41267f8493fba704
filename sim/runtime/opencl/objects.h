// The objects behind OpenCL's handles. Each lives while the program or another object refers to it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <unordered_map>

#include "codegen/frontend/bitcode.h"
#include "sim/runtime/device.h"
#include "sim/runtime/opencl/call.h"

namespace lanewise::runtime::opencl {

// The loader finds a call through the table that the first word behind a handle points to.
extern const cl_icd_dispatch kDispatchTable;

// There is one of each.
cl_platform_id the_platform();
cl_device_id the_device();
void check_device(cl_device_id device);
void check_devices(cl_uint count, const cl_device_id* devices);  // The list may be empty.

u64 max_buffer_bytes();

inline constexpr size_t kBufferAlignBytes = 128;  // That of a long16.
inline constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

template <class T>
using Ref = std::shared_ptr<T>;

template <class T, class Handle, cl_int kInvalid>
class Object : public std::enable_shared_from_this<T> {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  static T* find(Handle handle) {
    const auto found = live().find(handle);
    return found != live().end() ? static_cast<T*>(found->second) : nullptr;
  }

  static T& of(Handle handle, cl_int code = kInvalid) {
    if (T* object = find(handle)) return *object;
    refuse(code, "the {} is {}", T::kNoun, handle == nullptr ? "null" : "released, or never was one");
  }

  Handle handle() { return reinterpret_cast<Handle>(&dispatch_); }
  Ref<T> ref() { return this->shared_from_this(); }

  // These count the program's references alone.
  cl_uint references() const { return references_; }

  Handle retain() {
    if (references_++ == 0) self_ = ref();
    return handle();
  }

  void release() {
    if (references_ == 0) refuse(kInvalid, "the {} is released more often than it is retained", T::kNoun);
    if (--references_ == 0) self_.reset();
  }

 private:
  friend T;
  Object() { live().emplace(handle(), this); }
  ~Object() { live().erase(handle()); }

  static std::unordered_map<Handle, Object*>& live() {
    static std::unordered_map<Handle, Object*> objects;
    return objects;
  }

  const cl_icd_dispatch* dispatch_ = &kDispatchTable;
  cl_uint references_ = 0;
  Ref<T> self_;
};

using ContextCallback = void(const char*, const void*, size_t, void*);

struct Context : Object<Context, cl_context, CL_INVALID_CONTEXT> {
  static constexpr const char* kNoun = "context";

  std::vector<cl_context_properties> properties;
  ContextCallback* callback = nullptr;  // For errors that no call can return.
  void* user_data = nullptr;
};

struct Queue : Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
  static constexpr const char* kNoun = "command queue";

  Ref<Context> context;
  cl_command_queue_properties properties = 0;
};

template <class T>
T& in_context_of(const Queue& queue, T& object) {
  if (object.context != queue.context) refuse(CL_INVALID_CONTEXT, "the {} is of another context", T::kNoun);
  return object;
}

struct Mapping {
  void* pointer = nullptr;
  size_t offset = 0;
  size_t bytes = 0;
  bool writes = false;
};

struct Memory : Object<Memory, cl_mem, CL_INVALID_MEM_OBJECT> {
  static constexpr const char* kNoun = "buffer";
  ~Memory();

  void check_range(size_t offset, size_t count) const;
  void check_host_may_read() const;
  void check_host_may_write() const;

  Ref<Context> context;
  Ref<Memory> parent;  // Of a sub-buffer.
  cl_mem_flags flags = 0;
  Address address = 0;
  size_t bytes = 0;
  u8* host = nullptr;  // With CL_MEM_USE_HOST_PTR.
  std::vector<Mapping> mappings;
  std::vector<std::pair<void (*)(cl_mem, void*), void*>> destructor_callbacks;
};

struct Binary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::string code;                  // Bitcode, or else the program brought a code object.
  std::vector<std::string> sources;  // What it was compiled from, for reports.

  bool is_code_object() const { return code.starts_with("\177ELF"); }
};

struct Program : Object<Program, cl_program, CL_INVALID_PROGRAM> {
  static constexpr const char* kNoun = "program";

  const Module& executable();  // Refuses if it is not built.

  Ref<Context> context;
  std::optional<std::string> source;
  bool is_linked = false;  // It came from clLinkProgram.
  Binary binary;
  const Module* module = nullptr;
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  u32 kernels = 0;  // How many kernel objects it has.
};

struct Argument {
  std::vector<u8> bytes;         // Empty until it is set.
  std::weak_ptr<Memory> buffer;  // A kernel object must not keep it alive.
};

struct Kernel : Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
  static constexpr const char* kNoun = "kernel";
  Kernel(Program& owner, const isa::Kernel& kernel);
  ~Kernel();

  Ref<Context> context;
  Ref<Program> program;
  const isa::Kernel& code;
  std::vector<Argument> arguments;
  std::optional<codegen::frontend::KernelDeclaration> declaration;  // Read when first asked for.
};

struct EventCallback {
  cl_int status = CL_COMPLETE;
  void (*function)(cl_event, cl_int, void*) = nullptr;
  void* user_data = nullptr;
};

// In simulated nanoseconds.
struct Times {
  cl_ulong queued = 0;
  cl_ulong submitted = 0;
  cl_ulong started = 0;
  cl_ulong ended = 0;
};

struct Event : Object<Event, cl_event, CL_INVALID_EVENT> {
  static constexpr const char* kNoun = "event";

  bool has_ended() const { return status <= CL_COMPLETE; }
  void set_status(cl_int new_status);  // Makes the callbacks that are then due.
  void await();                        // The call returns only once the event has ended.

  Ref<Context> context;
  Ref<Queue> queue;  // Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  std::atomic<cl_int> status = CL_QUEUED;  // Threads wait on it from outside the session.
  std::vector<EventCallback> callbacks;
  Times times;
};

}  // namespace lanewise::runtime::opencl
