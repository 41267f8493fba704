#include "sim/runtime/session.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <set>

#include "isa/error.h"
#include "sim/config/text_file.h"
#include "sim/exec/executor.h"
#include "sim/report/text.h"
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

void write_report() {
  for (const auto& step : process.last_steps) step();
  process.device->dump_buffers();
  stats::Result result = process.device->result();
  for (stats::SourceFile& source : result.sources) {
    if (process.sources.contains(source.path)) source.text = process.sources[source.path];
  }
  if (process.folder) return process.folder->write_result(result, *process.config);
  std::fflush(stdout);
  if (!result.kernels.empty())
    std::fputs(report::run_report(program_invocation_short_name, result, *process.config).c_str(), stderr);
}

// A process that only asked about the GPU leaves an empty result, which one that uses the GPU replaces.
void write_empty_report() {
  if (!process.folder || process.folder->claimed()) return;
  const Device idle(*process.config, {.functional = process.folder->options().functional});
  process.folder->write_result(idle.result(), *process.config);
}

// Runs after the program's own exit handlers and destructors.
[[gnu::destructor]] void report_at_exit() {
  if (process.owner == getpid()) enter([] { process.device ? write_report() : write_empty_report(); });
}

}  // namespace

void enter(llvm::function_ref<void()> body) {
  const std::scoped_lock lock(process.mutex);
  const exec::FloatScope float_scope;
  try {
    body();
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
  process.folder = RunFolder::from_environment();
  process.config = process.folder ? process.folder->config() : config::load_config();
  process.owner = getpid();
  return *process.config;
}

Device& device() {
  if (process.device) return *process.device;
  const config::Config& configuration = config();
  process.owner = getpid();
  if (!process.folder) return process.device.emplace(configuration, RunOptions{.progress = true});
  process.folder->claim();
  return process.device.emplace(configuration, process.folder->options());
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
