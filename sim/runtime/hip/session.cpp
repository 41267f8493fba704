#include "sim/runtime/hip/session.h"

#include <atomic>

#include "sim/runtime/session.h"

namespace lanewise::runtime::hip {
namespace {

std::optional<Session> the_session;
std::atomic<u32> threads_with_dropped_errors = 0;
thread_local hipError_t last_error = hipSuccess;
thread_local bool dropped_error = false;

Session& open_session() {
  if (the_session) return *the_session;
  session::before_report([] {
    if (threads_with_dropped_errors > 0) fault("a kernel was not launched, and the program never checked");
  });
  return the_session.emplace(session::config(), session::device());
}

}  // namespace

hipError_t call(llvm::function_ref<void(Session&)> body, const char* name) {
  hipError_t status = hipSuccess;
  session::enter([&] {
    try {
      body(open_session());
    } catch (const Refusal& refusal) {
      status = last_error = refusal.code();
      session::say_once(fmt::format("{}: {} ({})", name, refusal.what(), hipGetErrorName(status)));
    }
  });
  return status;
}

void refusing_with(hipError_t code, llvm::function_ref<void()> step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Internal) throw;
    throw Refusal(code, error.what());
  }
}

void note_dropped_error() {
  if (!std::exchange(dropped_error, true)) ++threads_with_dropped_errors;
}

hipError_t read_last_error(bool reset) {
  if (std::exchange(dropped_error, false)) --threads_with_dropped_errors;
  return std::exchange(last_error, reset ? hipSuccess : last_error);
}

}  // namespace lanewise::runtime::hip
