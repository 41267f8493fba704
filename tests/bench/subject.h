// What the compiler's benchmarks share: a workload to compile and run under any options, and ratios over kernels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/compile.h"
#include "sim/config/config.h"
#include "sim/experiment/workload.h"
#include "sim/stats/result.h"

namespace lanewise::bench {

class Subject {
 public:
  Subject(experiment::Workload workload, const config::Config& config);

  const std::string& name() const { return workload_.name; }
  codegen::Compilation compile(const config::Config& config) const;

  // A timed run. Empty if the workload fails its own check.
  std::optional<std::vector<stats::KernelResult>> run(const config::Config& config) const;
  std::vector<stats::KernelResult> run_or_fault(const config::Config& config) const;

 private:
  experiment::Workload workload_;
  codegen::Source device_code_;  // As bitcode, so that clang runs once.
};

// The kernel in `kernels` with the symbol of `like`.
const stats::KernelResult& same_kernel(const std::vector<stats::KernelResult>& kernels,
                                       const stats::KernelResult& like);

class Ratios {
 public:
  f64 add(std::string_view name, f64 value, f64 reference);

  f64 geometric_mean() const;
  f64 largest() const { return largest_; }
  const std::string& name_of_largest() const { return name_of_largest_; }
  bool empty() const { return count_ == 0; }

 private:
  f64 sum_of_logs_ = 0;
  u32 count_ = 0;
  f64 largest_ = 0;
  std::string name_of_largest_;
};

}  // namespace lanewise::bench
