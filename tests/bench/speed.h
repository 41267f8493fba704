// Lanewise's time against PoCL's, on the same kernels in the same process.
#pragma once

#include <span>

#include "sim/config/config.h"
#include "sim/experiment/workload.h"

namespace lanewise::bench {

struct SpeedOptions {
  bool functional = true;
  bool timed = true;
  u32 repeats = 1;  // Of each Lanewise run. The median counts.
};

// Each prints a row for each workload as it ends, then the geometric means. Outputs that differ from PoCL's are a
// fault.
using Kernels = std::span<const experiment::Workload>;
void compare_speed(Kernels workloads, const config::Config& config, const SpeedOptions& options);
void compare_threads(Kernels workloads, const config::Config& config, const SpeedOptions& options);
void compare_simd_targets(Kernels workloads, const config::Config& config, const SpeedOptions& options);

}  // namespace lanewise::bench
