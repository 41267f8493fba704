// Runs a workload and judges its result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/config/config.h"
#include "sim/experiment/workload.h"
#include "sim/runtime/run_options.h"
#include "sim/stats/result.h"

namespace lanewise::experiment {

struct Outcome {
  std::optional<stats::Result> result;  // Empty if a program was cut short; its message is then on stderr already.
  std::vector<std::string> failures;
  int exit_status = 0;
};

// A launch list's faults and bad input are thrown.
Outcome run_workload(const Workload& workload, const config::Config& config, const runtime::RunOptions& options);

}  // namespace lanewise::experiment
