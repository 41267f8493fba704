#include "sim/experiment/sweep/local.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "isa/resources.h"
#include "sim/experiment/sweep/progress.h"
#include "sim/experiment/sweep/supervise.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;

// The last of Lanewise's own messages in a log, which may be huge; or else its last line.
std::string cause_in(const fs::path& log) {
  constexpr std::string_view kPrefix = "lanewise: ";
  constexpr std::streamoff kTailBytes = 64 << 10;
  constexpr size_t kLongest = 1000;
  std::ifstream file(log, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kTailBytes));
  std::string cause;
  bool is_ours = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(kPrefix)) {
      cause = line.substr(kPrefix.size());
      is_ours = true;
    } else if (!line.empty() && !is_ours) {
      cause = line;
    } else if (cause.ends_with(':') && line.find("error") != std::string::npos) {
      cause += " " + line;
    }
  }
  return cause.substr(0, kLongest);
}

Record exit_record(int exit_status, const fs::path& result, const fs::path& log) {
  auto kernels = fs::exists(result) ? metrics_of(read_file(result)) : std::nullopt;
  if (exit_status == 0 && kernels) return {.status = Status::Ok, .kernels = std::move(*kernels)};
  Record record{.status = exit_status == 2 ? Status::Refused : Status::Failed, .message = cause_in(log)};
  if (kernels) record.kernels = std::move(*kernels);
  const auto is_wrong = [](const Metric& metric) {
    return metric.column == "verified" && metric.value.text == "false";
  };
  if (!record.kernels.empty() && std::ranges::any_of(record.kernels[0], is_wrong)) record.status = Status::Wrong;
  return record;
}

Record record_of(const Ending& ending, const Supervised& run, const fs::path& result) {
  switch (ending.kind) {
    case Ending::Kind::Exited: return exit_record(ending.code, result, run.errors);
    case Ending::Kind::Signalled:
      return {Status::Crashed, fmt::format("ended by signal {} ({})", ending.code, strsignal(ending.code))};
    case Ending::Kind::Timeout:
      return {Status::Timeout, fmt::format("ran for longer than limits.seconds, {}", run.limits.seconds)};
    case Ending::Kind::OutOfMemory:
      return {Status::OutOfMemory,
              fmt::format("used more than limits.memory_bytes, {}", config::exact_size(run.limits.memory_bytes))};
    case Ending::Kind::Interrupted: break;
  }
  return {};
}

void run_point(const Plan& plan, const Store& store, const Point& point, const Supervisor& supervisor) {
  const fs::path folder = store.point_folder(point.key);
  const fs::path config = folder / "config.yaml";
  const fs::path result = folder / "result.json";
  write_file(config, config::to_yaml(plan.config_of(point)));

  const Invocation invocation = plan.invocation_of(point);
  Supervised run{.arguments = {lanewise_program(), "run", "--gpu", config, "--json", result},
                 .folder = invocation.folder,
                 .output = folder / "stdout.txt",
                 .errors = folder / "stderr.txt",
                 .limits = plan.experiment().limits};
  std::ranges::copy(invocation.arguments, std::back_inserter(run.arguments));
  run.arguments.emplace_back("--");
  std::ranges::copy(invocation.program_args, std::back_inserter(run.arguments));

  Record record = record_of(supervisor.run(run), run, result);
  record.limits = run.limits;
  // The key would not be that of what ran.
  if (record.status != Status::Pending && !plan.inputs().changed()) store.write(point.key, record);
}

pid_t start_point(const Plan& plan, const Store& store, const Point& point) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fault("cannot start a process: {}", std::strerror(errno));
  if (child > 0) return child;
  try {
    run_point(plan, store, point, Supervisor(parent));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanewise: %s\n", error.what());
  }
  _exit(0);
}

[[noreturn]] void stop_without_record(const Plan& plan, const Point& point) {
  plan.inputs().require_unchanged();
  fault("no result was stored for {}; run the sweep again to go on", plan.experiment().describe(point.position));
}

}  // namespace

void run_locally(const Plan& plan, const Store& store, std::span<const Point* const> points, u32 jobs) {
  std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, there would be no child to wait for.
  Progress progress(plan.experiment(), points.size());
  std::map<pid_t, const Point*> running;
  for (auto next = points.begin(); next != points.end() || !running.empty();) {
    for (; next != points.end() && running.size() < jobs; ++next) running[start_point(plan, store, **next)] = *next;
    const pid_t child = wait(nullptr);
    if (child < 0 && errno != EINTR) fault("cannot wait for a point: {}", std::strerror(errno));
    const auto ended = running.extract(child);
    if (!ended) continue;
    const Record record = store.read(ended.mapped()->key);
    if (record.status == Status::Pending) stop_without_record(plan, *ended.mapped());
    progress.finished(*ended.mapped(), record);
  }
}

}  // namespace lanewise::sweep
