// What the simulator's benchmarks share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "isa/types.h"

namespace lanewise::bench {

inline f64 median(std::vector<f64> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

inline f64 geometric_mean(const std::vector<f64>& values) {
  f64 mean = 1;
  for (const f64 value : values) mean *= std::pow(value, 1.0 / values.size());
  return mean;
}

inline f64 wall_seconds() {
  return std::chrono::duration<f64>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace lanewise::bench
