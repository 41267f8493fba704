// Reads the parts of an experiment file that ask for plots.
#pragma once

#include <span>
#include <vector>

#include "sim/experiment/sweep/experiment.h"

namespace lanewise::sweep {

// Those of `plots`, or else the speed-up along each axis; and then the Pareto front.
std::vector<PlotRequest> read_plots(const yaml::Node& root, std::span<const Axis> axes);

}  // namespace lanewise::sweep
