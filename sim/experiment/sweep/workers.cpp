#include "sim/experiment/sweep/workers.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>

#include "isa/interrupt.h"
#include "isa/output_file.h"
#include "isa/resources.h"
#include "sim/experiment/sweep/inputs.h"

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

// A full disk says nothing of the point, which must run again once there is room. If the log is on that disk too, the
// message is lost.
void stop_if_disk_is_full(const std::string& message, const fs::path& log) {
  check_writable(log);
  for (const int error : {ENOSPC, EDQUOT, EFBIG}) {
    if (message.find(std::strerror(error)) != std::string::npos) bad_input("{}", message);
  }
}

Record exit_record(int exit_status, const fs::path& result, const fs::path& log) {
  if (exit_status == kInterruptedStatus) return {};
  auto kernels = fs::exists(result) ? metrics_of(read_file(result)) : std::nullopt;
  if (exit_status == 0 && kernels) return {.status = Status::Ok, .kernels = std::move(*kernels)};
  Record record{.status = exit_status == 2 ? Status::Refused : Status::Failed, .message = cause_in(log)};
  if (record.status == Status::Refused) stop_if_disk_is_full(record.message, log);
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

pid_t start_worker(size_t index, const std::function<void(size_t, const Supervisor&)>& work) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fault("cannot start a process: {}", std::strerror(errno));
  if (child > 0) return child;
  try {
    work(index, Supervisor(parent));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanewise: %s\n", error.what());
    if (const auto* ours = dynamic_cast<const Error*>(&error)) _exit(ours->exit_status());
  }
  _exit(0);
}

// If a worker's end stops the whole command, a cause such as a full disk decides its exit status.
void finish(size_t index, int wait_status, const std::function<void(size_t)>& finished) {
  try {
    finished(index);
  } catch (const Error& error) {
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == 2) bad_input("{}", error.what());
    throw;
  }
}

}  // namespace

Record run_job(const Job& job, const Supervisor& supervisor) {
  const fs::path config = job.folder / "config.yaml";
  const fs::path result = job.folder / kResultFile;
  write_file(config, job.config_yaml);

  Supervised run{.arguments = {lanewise_program(), "run", "--gpu", config, "--json", result},
                 .folder = job.working_folder,
                 .output = job.folder / "stdout.txt",
                 .errors = job.folder / "stderr.txt",
                 .limits = job.limits};
  std::ranges::copy(job.arguments, std::back_inserter(run.arguments));
  run.arguments.emplace_back("--");
  std::ranges::copy(job.program_args, std::back_inserter(run.arguments));

  Record record = record_of(supervisor.run(run), run, result);
  record.limits = run.limits;
  return record;
}

void run_workers(size_t count, u32 jobs, const std::function<void(size_t, const Supervisor&)>& work,
                 const std::function<void(size_t)>& finished) {
  std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, there would be no child to wait for.
  struct Worker {
    Worker(size_t index, pid_t process) : index(index), leftover(process) {}

    size_t index;
    Leftover leftover;
  };
  std::map<pid_t, Worker> running;
  for (size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < jobs; ++next) {
      const pid_t worker = start_worker(next, work);
      running.try_emplace(worker, next, worker);
    }
    int status = 0;
    const pid_t child = wait(&status);
    if (child < 0 && errno != EINTR) fault("cannot wait for a point: {}", std::strerror(errno));
    if (const auto ended = running.extract(child)) finish(ended.mapped().index, status, finished);
  }
}

}  // namespace lanewise::sweep
