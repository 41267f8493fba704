// A result as one page that needs no network. Its markup, style and scripts are in sim/report/page.
#pragma once

#include <string>
#include <string_view>

#include "sim/config/config.h"
#include "sim/report/explanation.h"

namespace lanewise::report {

// Throws unless Chart.js and Graphviz are installed.
void check_html_tools();

std::string html_page(std::string_view title, const stats::Result& result, const config::Config& config);
std::string html_page(const Explanation& explanation, const config::Config& config);

}  // namespace lanewise::report
