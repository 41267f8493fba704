#include "sim/runtime/hip/session.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <set>

#include "sim/exec/executor.h"
#include "sim/report/text.h"
#include "sim/runtime/run_folder.h"

// The linker sends this library's static destructors here, so none of them runs. The report at exit needs those
// objects, and so do HIP calls from the program's own destructors.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

namespace lanewise::runtime::hip {
namespace {

struct Process {
  std::recursive_mutex mutex;
  std::optional<RunFolder> folder;
  std::optional<Session> session;
  pid_t owner = 0;  // A forked child inherits the session, but must not report it.
  std::set<std::string> messages_shown;
  std::atomic<u32> threads_with_dropped_errors = 0;
};

Process process;
thread_local hipError_t last_error = hipSuccess;
thread_local bool dropped_error = false;

void say(std::string_view message) { std::fputs(fmt::format("lanewise: {}\n", message).c_str(), stderr); }

// The program's exit handlers are skipped, as they could call back into a device that has failed.
[[noreturn]] void end_process(std::string_view message, int exit_status) {
  std::cout.flush();
  std::fflush(nullptr);
  say(message);
  try {
    if (process.folder) process.folder->write_failure(exit_status);
  } catch (const Error& error) {
    say(error.what());
  }
  std::_Exit(exit_status);
}

void ending_on_error(llvm::function_ref<void()> step) {
  try {
    step();
  } catch (const Error& error) {
    end_process(error.what(), error.exit_status());
  } catch (const std::bad_alloc&) {
    end_process("the host is out of memory", 1);
  } catch (const std::exception& error) {
    end_process(fmt::format("internal error: {}", error.what()), 1);
  }
}

Session& open_session() {
  if (process.session) return *process.session;
  process.owner = getpid();
  process.folder = RunFolder::from_environment();
  if (!process.folder) return process.session.emplace(config::load_config(), RunOptions{.progress = true});
  process.folder->claim();
  return process.session.emplace(process.folder->config(), process.folder->options());
}

void write_report(const Session& session) {
  session.device.dump_buffers();
  if (process.threads_with_dropped_errors > 0) fault("a kernel was not launched, and the program never checked");
  const stats::Result result = session.device.result();
  if (process.folder) return process.folder->write_result(result, session.config);
  std::fflush(stdout);
  if (!result.kernels.empty())
    std::fputs(report::run_report(program_invocation_short_name, result, session.config).c_str(), stderr);
}

// Runs after the program's own exit handlers and destructors.
[[gnu::destructor]] void report_at_exit() {
  const std::scoped_lock lock(process.mutex);
  if (!process.session || process.owner != getpid()) return;
  const exec::FloatScope float_scope;
  ending_on_error([] { write_report(*process.session); });
}

}  // namespace

hipError_t call(llvm::function_ref<void(Session&)> body, const char* name) {
  const std::scoped_lock lock(process.mutex);
  const exec::FloatScope float_scope;
  hipError_t status = hipSuccess;
  ending_on_error([&] {
    try {
      body(open_session());
    } catch (const Refusal& refusal) {
      status = last_error = refusal.code();
      const std::string message = fmt::format("{}: {} ({})", name, refusal.what(), hipGetErrorName(status));
      if (process.messages_shown.insert(message).second) say(message);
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
  if (!std::exchange(dropped_error, true)) ++process.threads_with_dropped_errors;
}

hipError_t read_last_error(bool reset) {
  if (std::exchange(dropped_error, false)) --process.threads_with_dropped_errors;
  return std::exchange(last_error, reset ? hipSuccess : last_error);
}

}  // namespace lanewise::runtime::hip
