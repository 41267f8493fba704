// Sums launches by kernel, and makes the result from the sums.
#pragma once

#include <deque>
#include <unordered_map>

#include "isa/target.h"
#include "sim/config/machine.h"
#include "sim/exec/launch.h"
#include "sim/stats/execution.h"
#include "sim/stats/result.h"
#include "sim/stats/timing.h"

namespace lanewise::runtime {

struct KernelLog {
  const exec::Program& program;
  const isa::Kernel& kernel;
  isa::ResourceUse use;  // Of the launch with the lowest occupancy.
  stats::KernelResult summary;
  stats::Execution execution;
  stats::Timing timing;
  u64 estimated_instructions = 0;  // Those that --sample did not time.
};

class LaunchLog {
 public:
  explicit LaunchLog(const config::Machine& machine) : machine_(machine), target_(config::target_of(machine)) {}

  // Counts the launch, and gives its kernel's log for the caller to add the counters to.
  KernelLog& add(const exec::Launch& launch);

  u64 wave_instructions() const;
  stats::Result result(bool timed) const;
  void add_sampling(stats::Result& result) const;  // To what result() gave.

 private:
  config::Machine machine_;
  isa::Target target_;
  std::deque<KernelLog> logs_;  // In order of first launch.
  std::unordered_map<const isa::Kernel*, KernelLog*> by_kernel_;
};

}  // namespace lanewise::runtime
