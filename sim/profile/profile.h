// Traces a kernel's counters to its instructions and source lines, and says what costs most.
#pragma once

#include <vector>

#include "isa/target.h"
#include "sim/config/machine.h"
#include "sim/exec/program.h"
#include "sim/stats/execution.h"
#include "sim/stats/result.h"
#include "sim/stats/timing.h"

namespace lanewise::profile {

// One kernel's launches, summed.
struct KernelRun {
  const config::Machine& machine;
  const exec::Program& program;
  const isa::Kernel& kernel;
  isa::ResourceUse use;  // Of the launch with the lowest occupancy.
  const stats::Execution& execution;
  const stats::Timing& timing;  // Empty in a functional run.
  const stats::KernelResult& summary;
};

// Adds the files that the profile names to `sources`, unless they are there already.
stats::Profile make_profile(const KernelRun& run, std::vector<stats::SourceFile>& sources);

}  // namespace lanewise::profile
