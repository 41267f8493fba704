// Results as JSON. docs/results.md defines each field.
#pragma once

#include <string>
#include <string_view>

#include "sim/stats/result.h"

namespace lanewise::config {
struct Config;
}

namespace lanewise::report {

// Adding a field keeps the version; removing one, or changing its meaning, does not.
inline constexpr std::string_view kResultSchema = "lanewise.result/1";

// Static leaves out the fields that need a run.
enum class Fields : bool { All, Static };

std::string to_json(const stats::Result& result, const config::Config& config, Fields fields = Fields::All);

// The `config` field of a result, on one line.
std::string to_json(const config::Config& config);

// The inverse of to_json with all fields. `name` is for messages.
stats::Result parse_result(std::string_view json, std::string_view name);

// `text` in quotes, with what JSON needs escaped.
std::string json_string(std::string_view text);

}  // namespace lanewise::report
