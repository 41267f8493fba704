// Times that were measured on hardware.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::correlate {

struct Measurement {
  u32 line = 0;
  std::string program;
  std::vector<std::string> args;
  u32 interval = 1;  // Which result of hipEventElapsedTime, from 1.
  f64 time_us = 0;

  std::string command() const;  // For people to read.
};

// The columns are program and time_us, and optionally args and interval. Others are left alone.
std::vector<Measurement> read_measurements(const std::filesystem::path& csv);

}  // namespace lanewise::correlate
