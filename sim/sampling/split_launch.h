// A launch that runs in three parts: half of the groups that are not in the sample, the sample, and the other half.
// So the sample meets memory as the average group does, where groups race to claim work.
#pragma once

#include <optional>
#include <vector>

#include "sim/exec/functional.h"
#include "sim/gpu/gpu.h"
#include "sim/sampling/measurement.h"
#include "sim/sampling/miniature.h"
#include "sim/sampling/schedule.h"

namespace lanewise::sampling {

class SplitLaunch {
 public:
  // All four must outlive it.
  SplitLaunch(const config::Machine& machine, const exec::Launch& launch, const Miniature& miniature,
              const exec::FunctionalOptions& options);

  void run_half(u32 half);
  void skip_sample();
  void time_sample(gpu::Gpu& gpu);  // One of the miniature's machine.

  // Of the groups that have run.
  const stats::Execution& execution() const { return execution_; }
  u64 finished_groups() const { return finished_groups_; }

  // These need all three parts, and a timed sample.
  Measurement estimate() const;
  u64 simulated_instructions() const { return sample_->wave_instructions(); }

 private:
  exec::GroupSelection sample() const;
  void run_functional(exec::GroupSelection groups);
  f64 growth(const Measurement& whole) const;
  f64 write_back_cycles(f64 growth) const;

  const config::Machine& machine_;
  const exec::Launch& launch_;
  const Miniature& miniature_;
  const exec::FunctionalOptions& options_;

  stats::Execution execution_;
  u64 finished_groups_ = 0;
  std::vector<GroupWork> work_;  // By group. Empty for so many rounds that ramp-up and tail do not matter.

  std::optional<Measurement> sample_;
  stats::MemoryTraffic sample_traffic_;
  Cycles sample_running_ = 0;  // Until its last group ended. The rest of its cycles wrote L2 back.
};

}  // namespace lanewise::sampling
