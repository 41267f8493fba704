// The state behind the HIP calls: one for the process, made at the first call.
#pragma once

#include <hip/hip_runtime_api.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <memory>
#include <thread>

#include "isa/error.h"
#include "sim/config/config.h"
#include "sim/runtime/device.h"
#include "sim/runtime/hip/registered_memory.h"
#include "sim/runtime/refusal.h"

// HIP declares these and leaves them to the runtime.
// NOLINTBEGIN(readability-identifier-naming)
struct ihipStream_t {
  unsigned flags = 0;
  lanewise::runtime::WorkId last = 0;
};

struct ihipEvent_t {
  unsigned flags = 0;
  lanewise::runtime::WorkId record = 0;
  std::shared_ptr<double> seconds;  // The latest record's; it is set when that is done.
};

struct ihipModuleSymbol_t {
  const lanewise::runtime::Module& module;
  const lanewise::isa::Kernel& kernel;
};

struct ihipModule_t {
  const lanewise::runtime::Module& module;
};
// NOLINTEND(readability-identifier-naming)

namespace lanewise::runtime::hip {

// 5 or 6: which libamdhip64 this library stands in for.
extern const int kMajorVersion;

enum class MemoryKind : u8 { Device, Host, Managed };

struct Allocation {
  MemoryKind kind = MemoryKind::Device;
  unsigned flags = 0;
  bool is_variable = false;  // A __managed__ one: the program may not free it, and it outlives a reset.
};

// The objects of one kind that the program has made, by their handles.
template <class Object>
using Handles = std::map<Object*, std::unique_ptr<Object>>;

template <class Object>
Object* add_handle(Handles<Object>& handles, Object object) {
  auto owned = std::make_unique<Object>(std::move(object));
  Object* handle = owned.get();
  handles[handle] = std::move(owned);
  return handle;
}

struct Session {
  Session(const config::Config& configuration, Device& gpu) : config(configuration), device(gpu), registered(gpu) {}

  const config::Config& config;
  Device& device;
  std::map<Address, Allocation> allocations;
  RegisteredMemory registered;
  ihipStream_t null_stream;
  std::map<std::thread::id, hipStream_t> thread_streams;
  Handles<ihipStream_t> streams;
  Handles<ihipEvent_t> events;
  Handles<ihipModule_t> modules;
  Handles<ihipModuleSymbol_t> functions;
  u32 queued_callbacks = 0;
  std::optional<u32> stack_bytes;
  unsigned device_flags = 0;
};

// Runs the body of a HIP call, one thread at a time. A refusal is named on stderr, and becomes the thread's last error.
hipError_t call(llvm::function_ref<void(Session&)> body, const char* name = __builtin_FUNCTION());

// Changes when a call begins or ends. Empty during a call.
std::optional<u64> calls_so_far();

// What a pointer argument points to.
template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) refuse(hipErrorInvalidValue, "a pointer argument is null");
  return *pointer;
}

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

void check_device(int ordinal);
void* allocate(Session& session, u64 bytes, MemoryKind kind, unsigned flags = 0);
MemoryKind kind_of(const Session& session, const Buffer& buffer);

// `<<<>>>` drops a launch's status. If the thread then never asks for its last error, the run fails at exit.
void note_dropped_error();
hipError_t read_last_error(bool reset);

}  // namespace lanewise::runtime::hip
