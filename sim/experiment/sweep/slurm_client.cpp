#include "sim/experiment/sweep/slurm_client.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "isa/error.h"
#include "isa/process.h"

namespace lanewise::sweep {
namespace {

std::string output_of(const std::vector<std::string>& arguments) {
  const ProcessResult result = run_process({.arguments = arguments, .input = ""});
  if (result.succeeded()) return result.output;
  const std::string said = llvm::StringRef(result.errors + result.output).trim().str();
  throw SlurmRefusal{fmt::format("{} failed with status {}: {}", arguments[0], result.status, said)};
}

std::optional<u64> setting_in(const std::string& config, std::string_view name) {
  llvm::SmallVector<llvm::StringRef> groups;
  u64 value = 0;
  const llvm::Regex setting(fmt::format("(^|[ ,]){} *= *([0-9]+)", name), llvm::Regex::Newline);
  if (!setting.match(config, &groups) || groups[2].getAsInteger(10, value)) return std::nullopt;
  return value;
}

}  // namespace

bool QueuedTask::has_ended() const {
  constexpr std::array<std::string_view, 9> kEndings = {"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                                        "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return std::ranges::find(kEndings, state) != kEndings.end();
}

// Indices run from 0 to MaxArraySize - 1, and max_array_tasks may allow fewer tasks than that.
ClusterLimits cluster_limits() {
  const std::string config = output_of({"scontrol", "show", "config"});
  const auto array_size = setting_in(config, "MaxArraySize");
  const auto jobs = setting_in(config, "MaxJobCount");
  if (!array_size || !jobs) throw SlurmRefusal{"`scontrol show config` does not give MaxArraySize and MaxJobCount"};
  const u64 tasks = std::min(*array_size, setting_in(config, "max_array_tasks").value_or(*array_size));
  if (tasks == 0) bad_input("this cluster does not allow job arrays: its MaxArraySize is 0");
  return {.array_tasks = tasks, .jobs = *jobs};
}

std::vector<QueuedTask> queued_tasks() {
  std::istringstream lines(output_of({"squeue", "--noheader", "--all", "--array", "--states=all",
                                      fmt::format("--user={}", getuid()), "--format=%K %T %j"}));
  std::vector<QueuedTask> tasks;
  for (std::string line; std::getline(lines, line);) {
    QueuedTask task;
    if (std::istringstream(line) >> task.index >> task.state >> task.job_name) tasks.push_back(std::move(task));
  }
  return tasks;
}

std::string submit(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"sbatch", "--parsable"});
  const std::string output = output_of(arguments);
  return output.substr(0, output.find_first_of(";\n"));
}

}  // namespace lanewise::sweep
