// Puts the files of sim/report/page, the chart library and some data into one page that needs no network.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace lanewise::report {

// Throws unless Chart.js is installed.
void check_chart_library();

// `markup` and `scripts` name files. The scripts follow format.js and charts.js, and see `json` as `data`.
std::string assemble_page(std::string_view markup, std::initializer_list<std::string_view> scripts,
                          std::string_view json);

}  // namespace lanewise::report
