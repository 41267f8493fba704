// Turns a sweep's results into plots.
#pragma once

#include "sim/experiment/sweep/table.h"
#include "sim/report/plot.h"

namespace lanewise::sweep {

// It has no series if no point has the values.
report::Plot make_plot(const PlotRequest& request, const Experiment& experiment, const Table& table);

}  // namespace lanewise::sweep
