// What `lanewise run` runs: a host program or a launch list.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sim/experiment/launch_list.h"
#include "sim/runtime/program_run.h"

namespace lanewise::experiment {

struct Workload {
  std::string name;
  std::variant<runtime::Program, LaunchList> job;
  bool checks_itself = false;  // A program whose exit status says whether its result is right.
};

// Each of `params` is params.NAME=VALUE.
Workload read_workload(const yaml::Node& root, std::span<const std::string> params = {});

// The same, with entries of another file whose keys are params.NAME.
Workload read_workload_with(const yaml::Node& root, std::span<const yaml::Node> params);

// `target` is a bundled workload's name, a workload file, a HIP source file or an executable, which may be on PATH.
// `program_args` follow a workload's own.
Workload find_workload(const std::string& target, std::span<const std::string> params = {},
                       std::span<const std::string> program_args = {});

// The values of --set, by who reads them.
struct Settings {
  std::vector<std::string> config;
  std::vector<std::string> params;
};
Settings split_settings(std::span<const std::string> settings);

}  // namespace lanewise::experiment
