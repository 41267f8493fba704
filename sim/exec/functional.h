// Runs a launch without timing.
#pragma once

#include <functional>
#include <memory>
#include <string>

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
  std::string room;  // What limits `resident_groups`, for messages.
  // For run_functional alone: gets the report of a deadlock, and returns if the host may have changed memory. Without
  // it that is a fault.
  std::function<void(const std::string& report)> on_deadlock;
  // An interrupt ends the launch early, with the counts so far. This hears where its waves were.
  std::function<void(const std::string& report)> on_interrupt;
};

// A launch that can be set aside while its waves wait for the host or for another launch.
class FunctionalRun {
 public:
  enum class State : u8 { Running, Stuck, Ended };

  FunctionalRun(const Launch& launch, FunctionalOptions options);
  ~FunctionalRun();

  // Returns after each look for a deadlock. It is Stuck only if it could do nothing in this call.
  State advance();
  std::string deadlock() const;  // The report.
  stats::Execution take_execution();

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
};

stats::Execution run_functional(const Launch& launch, const FunctionalOptions& options = {});

}  // namespace lanewise::exec
