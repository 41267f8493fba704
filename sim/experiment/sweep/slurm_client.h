// Slurm's commands, as a sweep needs them. No argument passes through a shell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::sweep {

struct ClusterLimits {
  u64 array_tasks = 0;
  u64 jobs = 0;  // Of all users together.
};

struct QueuedTask {
  std::string job_name;
  u64 index = 0;
  std::string state;  // Slurm's word: "RUNNING".

  bool has_ended() const;
};

// What one of Slurm's commands said instead of doing its job.
struct SlurmRefusal {
  std::string message;
};

// These throw a SlurmRefusal, or an Error if the command is not installed.
ClusterLimits cluster_limits();
std::vector<QueuedTask> queued_tasks();                  // The user's array tasks, those that ended lately too.
std::string submit(std::vector<std::string> arguments);  // Gives the job's id.

}  // namespace lanewise::sweep
