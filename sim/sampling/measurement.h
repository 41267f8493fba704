// One launch's timing beside the instruction counts that it belongs to, so that it can be scaled to other counts.
#pragma once

#include <vector>

#include "sim/exec/program.h"
#include "sim/stats/execution.h"
#include "sim/stats/timing.h"

namespace lanewise::sampling {

class Measurement {
 public:
  Measurement(const exec::Program& program, const stats::Execution& execution, const stats::Timing& timing);

  // Each instruction costs as much per execution as it did here, and `issue_cycles` if it did not run here.
  // The cycles grow with the instruction count.
  Measurement scaled_to(const stats::Execution& execution, u32 issue_cycles) const;

  // The share by which `execution`, times `factor`, differs from what was measured, instruction by instruction: in
  // executions or in the lanes of memory accesses, whichever is more.
  f64 distance_to(const stats::Execution& execution, f64 factor = 1) const;

  // The cycles that an instruction takes when its wave has the compute unit's pipes to itself.
  f64 unhindered_cycles_per_instruction() const;

  void add_to(stats::Timing& sum) const;
  // Fills the census up to `sum.cycles` with the mean number of waves, spread by where they spend their time.
  void fill_census(stats::Timing& sum) const;

  u64 wave_instructions() const { return wave_instructions_; }

  Cycles cycles = 0;

 private:
  struct Row {
    exec::Pc pc = 0;
    u64 executions = 0;
    u64 active_lanes = 0;
    stats::InstructionTiming timing;
  };

  const Row* find(exec::Pc pc) const;
  void scale_traffic(const Measurement& from);

  const exec::Program* program_;
  u64 wave_instructions_ = 0;
  std::vector<Row> rows_;  // In code order, and only those that ran: a program may be far larger than one kernel.
  stats::MemoryTraffic memory_;
  stats::DatapathCounts datapath_;
};

}  // namespace lanewise::sampling
