// A sweep's HTML page.
#pragma once

#include <span>
#include <string>

#include "sim/experiment/sweep/table.h"
#include "sim/report/plot.h"

namespace lanewise::sweep {

// `summary` is one line. Throws if the chart library is not installed.
std::string sweep_page(const Experiment& experiment, const Table& table, std::span<const report::Plot> plots,
                       const std::string& summary);

}  // namespace lanewise::sweep
