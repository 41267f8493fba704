// Results for a terminal.
#pragma once

#include <string>
#include <string_view>

#include "sim/config/config.h"
#include "sim/stats/result.h"

namespace lanewise::report {

inline constexpr size_t kScreenColumns = 80;
inline constexpr size_t kScreenRows = 24;

// The first findings, the costliest kernel in full and the next few in a table. It fits the screen, with a row left for
// the prompt.
std::string run_report(std::string_view title, const stats::Result& result, const config::Config& config);

// A row of static figures for every kernel.
std::string compile_report(const stats::Result& result);

}  // namespace lanewise::report
