// The state behind the HIP calls: one for the process, made at the first call.
#pragma once

#include <hip/hip_runtime_api.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

#include "isa/error.h"
#include "sim/config/config.h"
#include "sim/runtime/device.h"

// HIP declares these two and leaves them to the runtime.
struct ihipStream_t {  // NOLINT(readability-identifier-naming)
  unsigned flags = 0;
};

struct ihipEvent_t {  // NOLINT(readability-identifier-naming)
  unsigned flags = 0;
  std::optional<double> recorded_seconds;
};

namespace lanewise::runtime::hip {

enum class MemoryKind : u8 { Device, Host, Managed };

struct Session {
  Session(const config::Config& configuration, Device& gpu) : config(configuration), device(gpu) {}

  const config::Config& config;
  Device& device;
  std::map<Address, MemoryKind> allocations;
  std::map<hipStream_t, std::unique_ptr<ihipStream_t>> streams;
  std::map<hipEvent_t, std::unique_ptr<ihipEvent_t>> events;
};

// A failure that the program may handle. Any other exception ends the process.
class Refusal : public std::runtime_error {
 public:
  Refusal(hipError_t code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  hipError_t code() const { return code_; }

 private:
  hipError_t code_;
};

template <class... Args>
[[noreturn]] void refuse(hipError_t code, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(code, fmt::format(format, std::forward<Args>(args)...));
}

// Runs the body of a HIP call, one thread at a time. A refusal is named on stderr, and becomes the thread's last error.
hipError_t call(llvm::function_ref<void(Session&)> body, const char* name = __builtin_FUNCTION());

// Turns an Error from `step` into a refusal.
void refusing_with(hipError_t code, llvm::function_ref<void()> step);

// What a pointer argument points to.
template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) refuse(hipErrorInvalidValue, "a pointer argument is null");
  return *pointer;
}

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

void check_stream(const Session& session, hipStream_t stream);
void check_device(int ordinal);
void* allocate(Session& session, u64 bytes, MemoryKind kind);
MemoryKind kind_of(const Session& session, const Buffer& buffer);

// `<<<>>>` drops a launch's status. If the thread then never asks for its last error, the run fails at exit.
void note_dropped_error();
hipError_t read_last_error(bool reset);

}  // namespace lanewise::runtime::hip
