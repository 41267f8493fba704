// Compares the times that programs measure on the simulator with those that they measured on hardware.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/config/config.h"
#include "sim/experiment/correlate/measurements.h"
#include "sim/experiment/sweep/experiment.h"

namespace lanewise::correlate {

struct Selection {
  f64 min_us = 0;  // Of the measured time; inclusive.
  f64 max_us = INFINITY;
  std::vector<std::string> only;  // Programs. Empty for all.
};

struct Request {
  std::filesystem::path csv;
  std::filesystem::path programs;  // A folder of executables.
  std::filesystem::path folder;    // Keeps the runs, so that none is made twice.
  config::Config config;
  Selection selection;
  bool sample = false;
  u32 jobs = 1;
  sweep::Limits limits;
};

struct Row {
  Measurement measured;
  std::optional<f64> predicted_us;
  std::string failure;  // Why there is no prediction.

  // Relative to the measurement, and negative if the simulator is quicker. A row that did not run is 100% wrong.
  f64 error() const { return predicted_us ? *predicted_us / measured.time_us - 1 : 1; }
};

// The rows are in the file's order. Progress goes to stderr.
std::vector<Row> correlate(const Request& request);

}  // namespace lanewise::correlate
