#include "sim/runtime/hip/session.h"

#include <atomic>

#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/session.h"

namespace lanewise::runtime::hip {
namespace {

std::optional<Session> the_session;
std::atomic<u32> threads_with_dropped_errors = 0;
std::atomic<u64> calls_begun = 0;
std::atomic<u64> calls_ended = 0;
thread_local hipError_t last_error = hipSuccess;
thread_local bool dropped_error = false;

Session& open_session() {
  if (the_session) return *the_session;
  session::before_report([] {
    finish_at_exit(*the_session);
    if (threads_with_dropped_errors > 0) fault("a kernel was not launched, and the program never checked");
  });
  session::device().set_host(
      {.step_aside = [](const std::function<void()>& wait) { session::step_aside(wait); },
       .publish_writes = [] { the_session->registered.bring_into_step(); },
       .limitation = "With --sample or --time-only a launch returns only when its kernel has ended, so a kernel cannot "
                     "wait for what the program does later."});
  return the_session.emplace(session::config(), session::device());
}

}  // namespace

hipError_t call(llvm::function_ref<void(Session&)> body, const char* name) {
  hipError_t status = hipSuccess;
  ++calls_begun;
  session::enter([&] {
    try {
      body(open_session());
    } catch (const Refusal& refusal) {
      status = last_error = static_cast<hipError_t>(refusal.code());
      session::say_once(fmt::format("{}: {} ({})", name, refusal.reason(), hipGetErrorName(status)));
    }
  });
  ++calls_ended;
  return status;
}

std::optional<u64> calls_so_far() {
  const u64 ended = calls_ended;
  return calls_begun == ended ? std::optional(ended) : std::nullopt;
}

void note_dropped_error() {
  if (!std::exchange(dropped_error, true)) ++threads_with_dropped_errors;
}

hipError_t read_last_error(bool reset) {
  if (std::exchange(dropped_error, false)) --threads_with_dropped_errors;
  return std::exchange(last_error, reset ? hipSuccess : last_error);
}

}  // namespace lanewise::runtime::hip
