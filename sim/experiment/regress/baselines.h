// The file of results that a suite is held to. It has a line for each kernel, so that a diff shows what moved.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/regress/metrics.h"

namespace lanewise::regress {

inline constexpr std::string_view kBaselinesSchema = "lanewise.baselines/1";

std::vector<Record> read_baselines(const std::filesystem::path& file);
std::string baselines_text(const std::vector<Record>& records);

}  // namespace lanewise::regress
