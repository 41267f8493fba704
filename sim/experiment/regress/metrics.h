// What a regression suite watches in each kernel.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sim/stats/result.h"

namespace lanewise::regress {

struct Metric {
  std::string_view name;  // In suites and baselines, and the same as in JSON results.
  f64 (*of)(const stats::KernelResult&);
  bool higher_is_better = false;
  int decimals = 0;  // For people. A baseline holds the exact value.
};

inline constexpr std::array kMetrics = {
    Metric{"cycles", [](const auto& kernel) -> f64 { return kernel.cycles; }},
    Metric{"wave_instructions", [](const auto& kernel) -> f64 { return kernel.wave_instructions; }},
    Metric{"vgprs", [](const auto& kernel) -> f64 { return kernel.registers.vgprs; }},
    Metric{"sgprs", [](const auto& kernel) -> f64 { return kernel.registers.sgprs; }},
    Metric{"vgpr_spills", [](const auto& kernel) -> f64 { return kernel.registers.vgpr_spills; }},
    Metric{"sgpr_spills", [](const auto& kernel) -> f64 { return kernel.registers.sgpr_spills; }},
    Metric{.name = "simd_efficiency",
           .of = [](const auto& kernel) -> f64 { return kernel.divergence.simd_efficiency; },
           .higher_is_better = true,
           .decimals = 4},
};

template <class T>
using PerMetric = std::array<T, kMetrics.size()>;

std::vector<std::string> metric_names();

struct KernelRecord {
  std::string name;  // Unique in its record.
  PerMetric<f64> values = {};

  bool operator==(const KernelRecord&) const = default;
};

// One case of a suite, as measured or as a baseline.
struct Record {
  std::string name;
  bool verified = false;  // False if nothing was checked. A wrong result has no record.
  std::vector<KernelRecord> kernels;

  bool operator==(const Record&) const = default;
};

Record record_of(std::string name, const stats::Result& result);

}  // namespace lanewise::regress
