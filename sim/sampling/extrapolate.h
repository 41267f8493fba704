// From the cycles of a sample on a miniature to those of the whole launch on the real machine.
#pragma once

#include <vector>

#include "sim/exec/launch.h"
#include "sim/sampling/measurement.h"
#include "sim/sampling/schedule.h"

namespace lanewise::sampling {

struct TimedSample {
  Measurement measurement;
  stats::MemoryTraffic traffic;
  Cycles write_back_cycles = 0;  // After its last group ended.
  std::vector<GroupWork> work;   // These two are in the order of dispatch.
  std::vector<f64> starts;
};

struct LaunchWork {
  std::vector<f64> by_die;          // Wave instructions.
  std::vector<GroupWork> by_group;  // Empty for so many rounds that the tail does not matter.
};

// `whole` is the sample's measurement scaled to the launch's instruction counts.
Cycles extrapolate(const config::Machine& machine, const exec::Launch& launch, const LaunchWork& work,
                   const Measurement& whole, const config::Machine& miniature, const TimedSample& sample);

}  // namespace lanewise::sampling
