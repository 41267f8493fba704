// Runs `lanewise run` many times on this machine, each in a supervised process of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/sweep/record.h"
#include "sim/experiment/sweep/supervise.h"

namespace lanewise::sweep {

inline constexpr std::string_view kResultFile = "result.json";

struct Job {
  std::filesystem::path folder;  // Gets the configuration, the result and the standard streams.
  std::string config_yaml;
  std::filesystem::path working_folder;
  std::vector<std::string> arguments;  // The target, and any further options.
  std::vector<std::string> program_args;
  Limits limits;
};

// The record is Pending if the job was interrupted.
Record run_job(const Job& job, const Supervisor& supervisor);

// Calls `work` with each index below `count` in a forked process, `jobs` at a time, and `finished` here after each.
void run_workers(size_t count, u32 jobs, const std::function<void(size_t, const Supervisor&)>& work,
                 const std::function<void(size_t)>& finished);

}  // namespace lanewise::sweep
