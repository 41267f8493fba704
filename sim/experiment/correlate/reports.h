// A correlation as text, JSON and a plot.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/experiment/correlate/correlate.h"

namespace lanewise::correlate {

inline constexpr std::string_view kSchema = "lanewise.correlation/1";

std::string to_text(std::span<const Row> rows, const Request& request);
std::string to_json(std::span<const Row> rows, const Request& request);
std::string to_svg(std::span<const Row> rows, const Request& request);

}  // namespace lanewise::correlate
