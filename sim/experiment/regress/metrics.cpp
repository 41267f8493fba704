#include "sim/experiment/regress/metrics.h"

#include <fmt/core.h>

#include <map>

namespace lanewise::regress {

std::vector<std::string> metric_names() {
  std::vector<std::string> names;
  for (const Metric& metric : kMetrics) names.emplace_back(metric.name);
  return names;
}

Record record_of(std::string name, const stats::Result& result) {
  Record record{.name = std::move(name), .verified = result.verified == true};
  std::map<std::string, u32> uses;  // Overloads share a name.
  for (const stats::KernelResult& kernel : result.kernels) {
    const u32 use = ++uses[kernel.name];
    record.kernels.push_back({.name = use == 1 ? kernel.name : fmt::format("{} #{}", kernel.name, use)});
    for (size_t i = 0; i < kMetrics.size(); ++i) record.kernels.back().values[i] = kMetrics[i].of(kernel);
  }
  return record;
}

}  // namespace lanewise::regress
