// --sample against a full timed run.
#pragma once

#include <span>

#include "sim/config/config.h"
#include "sim/experiment/workload.h"

namespace lanewise::bench {

// A wrong result in either run is a fault.
void compare_sampling(std::span<const experiment::Workload> workloads, const config::Config& config);

}  // namespace lanewise::bench
