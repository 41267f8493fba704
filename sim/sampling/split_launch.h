// A launch that runs in three parts: half of the groups that are not in the sample, the sample, and the other half.
// So the sample meets memory as the average group does, where groups race to claim work.
#pragma once

#include <optional>
#include <vector>

#include "sim/exec/functional.h"
#include "sim/gpu/gpu.h"
#include "sim/sampling/extrapolate.h"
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

  Measurement estimate() const;         // Needs all three parts, and a timed sample.
  Measurement estimate_so_far() const;  // A rough one. It has no cycles until the sample is timed.
  u64 simulated_instructions() const { return sample_ ? sample_->measurement.wave_instructions() : 0; }

 private:
  exec::GroupSelection sample() const;
  void run_functional(exec::GroupSelection groups);
  void record(u64 group, const GroupWork& work);

  const config::Machine& machine_;
  const exec::Launch& launch_;
  const Miniature& miniature_;
  const exec::FunctionalOptions& options_;

  stats::Execution execution_;
  u64 finished_groups_ = 0;
  std::vector<u64> sorted_sample_;
  LaunchWork work_;
  std::optional<TimedSample> sample_;
};

}  // namespace lanewise::sampling
