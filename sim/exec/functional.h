// Runs a launch without timing.
#pragma once

#include <functional>

#include "sim/exec/launch.h"
#include "sim/stats/execution.h"

namespace lanewise::exec {

class ThreadPool;

struct FunctionalOptions {
  u64 resident_groups = 1024;     // How many the chip holds at once, and so how many may wait for each other.
  u64 max_wave_instructions = 0;  // Going past it is a fault that says where the waves are. Zero means no limit.
  u64 first_cycle = 0;            // Clocks advance from here by one per wave instruction.
  // Called every million instructions or so. It may throw to stop the run.
  std::function<void(u64 finished_groups, u64 wave_instructions)> progress;
  // Called for each group that has ended, on any thread but one at a time.
  std::function<void(u64 index, u64 wave_instructions, u64 longest_wave_instructions)> observe_group;
  // Null for the calling thread alone. With more, a result that depends on the order of the groups may vary.
  ThreadPool* threads = nullptr;
};

stats::Execution run_functional(const Launch& launch, const FunctionalOptions& options = {});

}  // namespace lanewise::exec
