// A launch from when the host starts it to its end: each host thread's counts, and their sum.
#pragma once

#include <memory>
#include <vector>

#include "sim/core/launch_context.h"
#include "sim/gpu/operation.h"

namespace lanewise::gpu {

class RunningLaunch {
 public:
  // Counts go to `sum`. Refuses a launch that the machine cannot run.
  RunningLaunch(const config::Machine& machine, const exec::Launch& launch, stats::Timing& sum, u32 threads);

  void add_observer(stats::GroupObserver observer);  // May be empty.

  core::LaunchContext& context(u32 thread);  // Threads may ask for their own at once.
  stats::Timing& timing() const { return sum_; }
  const exec::Launch& launch() const { return placed.launch; }

  // The rest are for between quanta.
  u64 finished_groups() const;
  Cycles last_wave_end() const;
  void report_groups();  // Those that ended in the last quantum, in order of unit.
  Finished finish(Cycles end);

  core::PlacedLaunch placed;
  Ticket ticket = 0;
  Cycles start = 0;
  Cycles most_cycles = kNever;  // What sim.max_cycles leaves for it.

 private:
  // Thread 0 counts straight into the sum, so that a launch that is too small to share has nothing to add up.
  struct Share {
    Share(const config::Machine& machine, const exec::Launch& launch, stats::Timing* sum)
        : context(machine, launch, sum ? *sum : own) {}

    stats::Timing own;
    core::LaunchContext context;
  };

  const config::Machine& machine_;
  stats::Timing& sum_;
  std::vector<std::unique_ptr<Share>> shares_;  // By thread; null until it takes part.
  std::vector<stats::GroupObserver> observers_;
};

}  // namespace lanewise::gpu
