#include "sim/runtime/session.h"

#include <llvm/ADT/ScopeExit.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "isa/blocked_signals.h"
#include "isa/error.h"
#include "isa/interrupt.h"
#include "sim/config/text_file.h"
#include "sim/exec/executor.h"
#include "sim/exec/thread_name.h"
#include "sim/report/text.h"
#include "sim/runtime/host_threads.h"
#include "sim/runtime/run_folder.h"

// The linker sends this library's static destructors here, so none of them runs. The report at exit needs those
// objects, and so do calls from the program's own destructors.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

namespace lanewise::runtime::session {
namespace {

struct Process {
  std::recursive_mutex mutex;
  std::optional<RunFolder> folder;
  std::optional<config::Config> config;
  std::optional<Device> device;
  pid_t owner = 0;  // A forked child inherits the device, but must not report it.
  std::map<std::string, std::string> sources;
  std::set<std::string> messages_shown;
  std::vector<std::function<void()>> last_steps;
};

Process process;
thread_local int depth = 0;  // Of enter().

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

void write_result() {
  stats::Result result = process.device->result();
  for (stats::SourceFile& source : result.sources) {
    if (process.sources.contains(source.path)) source.text = process.sources[source.path];
  }
  if (process.folder) return process.folder->write_result(result, *process.config);
  std::fflush(stdout);
  if (!result.kernels.empty())
    std::fputs(report::run_report(program_invocation_short_name, result, *process.config).c_str(), stderr);
}

// The program may never ask, and what its kernels printed would be lost without a word.
void require_stdout_written() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  const int flushing = errno;
  const int cause = write(STDOUT_FILENO, "", 0) < 0 ? errno : flushing;
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
    bad_input("cannot write to standard output: {}", std::strerror(cause));
}

void write_report() {
  for (const auto& step : process.last_steps) step();
  process.device->dump_buffers();
  write_result();
  if (process.folder) require_stdout_written();
}

// Another thread of the program may hold any of its streams, such as stdin, so only stdout is flushed.
[[noreturn]] void end_interrupted(std::string_view message) {
  say(message);
  enter(write_result);
  std::fflush(stdout);
  if (!process.folder) end_by_interrupt();
  std::_Exit(kInterruptedStatus);
}

// An interrupt may come while the program makes no calls. This ends when it alone would keep the program alive.
void watch_for_interrupt() {
  constexpr std::chrono::milliseconds kPause{25};
  constexpr u32 kPausesPerSurvey = 20;
  exec::name_own_thread();
  const std::filesystem::path marker = process.folder ? process.folder->interrupt_marker() : "";
  for (u32 pauses = 1; !is_interrupted(); ++pauses) {
    std::this_thread::sleep_for(kPause);
    if (!marker.empty() && access(marker.c_str(), F_OK) == 0) interrupt();
    if (pauses % kPausesPerSurvey == 0 && other_threads() == OtherThreads::None) return;
  }
  enter([] { process.device->poll(); });
}

void keep_result_on_interrupt() {
  process.folder ? defer_all_interrupts() : defer_interrupts();
  const BlockedSignals blocked;
  std::thread(watch_for_interrupt).detach();
}

// A handler of the program's own may call exit in the middle of a quantum, when the device cannot be asked anything.
bool has_interrupted_a_call() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return depth > 0 && (sigismember(&blocked, SIGINT) == 1 || sigismember(&blocked, SIGTERM) == 1);
}

// A process that only asked about the GPU leaves an empty result, which one that uses the GPU replaces.
void write_empty_report() {
  if (!process.folder || process.folder->claimed()) return;
  const Device idle(*process.config, {.functional = process.folder->options().functional});
  process.folder->write_result(idle.result(), *process.config);
}

// Runs after the program's own exit handlers and destructors.
[[gnu::destructor]] void report_at_exit() {
  if (process.owner != getpid() || has_interrupted_a_call()) return;
  enter([] { process.device ? write_report() : write_empty_report(); });
}

}  // namespace

void enter(llvm::function_ref<void()> body) {
  const std::scoped_lock lock(process.mutex);
  const exec::FloatScope float_scope;
  ++depth;
  const auto leave = llvm::make_scope_exit([] { --depth; });
  try {
    body();
  } catch (const Interrupted& interrupted) {
    end_interrupted(interrupted.what());
  } catch (const Error& error) {
    end_process(error.what(), error.exit_status());
  } catch (const std::bad_alloc&) {
    end_process("the host is out of memory", 1);
  } catch (const std::exception& error) {
    end_process(fmt::format("internal error: {}", error.what()), 1);
  }
}

const config::Config& config() {
  if (process.config) return *process.config;
  catch_signals();
  process.folder = RunFolder::from_environment();
  process.config = process.folder ? process.folder->config() : config::load_config();
  process.owner = getpid();
  return *process.config;
}

Device& device() {
  if (process.device) return *process.device;
  const config::Config& configuration = config();
  process.owner = getpid();
  if (process.folder) process.folder->claim();
  process.device.emplace(configuration, process.folder ? process.folder->options() : RunOptions{.progress = true});
  keep_result_on_interrupt();
  return *process.device;
}

void step_aside(llvm::function_ref<void()> wait) {
  process.mutex.unlock();
  wait();
  process.mutex.lock();
}

void say_once(const std::string& message) {
  if (process.messages_shown.insert(message).second) say(message);
}

void add_source(const std::string& name, const std::string& text) {
  try {
    process.sources[name] = config::decode_text(text, name);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): as with a file, the report does without it.
  }
}

void before_report(std::function<void()> step) { process.last_steps.push_back(std::move(step)); }

}  // namespace lanewise::runtime::session
