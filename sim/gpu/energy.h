// Energy as event counts times the `energy` table of the configuration. No measurement stands behind the table, so the
// result is for comparing runs.
#pragma once

#include <vector>

#include "sim/config/machine.h"
#include "sim/exec/program.h"
#include "sim/stats/execution.h"
#include "sim/stats/result.h"
#include "sim/stats/timing.h"

namespace lanewise::gpu {

// Takes the sums over a kernel's launches.
std::vector<stats::EnergyResult> estimate_energy(const config::Machine& machine, const exec::Program& program,
                                                 const stats::Execution& execution, const stats::Timing& timing);

}  // namespace lanewise::gpu
