// Reruns a workload with one change at a time, and ranks the changes by the cycles that they save.
#pragma once

#include <string>
#include <vector>

#include "sim/config/config.h"
#include "sim/report/explanation.h"

namespace lanewise::experiment {

// What `lanewise run` would be given.
struct ExplainRequest {
  std::string target;
  std::string gpu;
  std::vector<std::string> settings;
  std::vector<std::string> program_args;
  u32 jobs = 1;  // Runs at once.
};

// Each run is a `lanewise run` of its own, so nothing that a variant does can end the others. Throws if the baseline
// fails. `config` is what the request resolves to.
report::Explanation explain(const ExplainRequest& request, const config::Config& config);

}  // namespace lanewise::experiment
