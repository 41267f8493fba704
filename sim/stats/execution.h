// What was executed, per instruction. Timed and functional runs count the same things.
#pragma once

#include <array>
#include <vector>

#include "isa/target.h"
#include "isa/types.h"

namespace lanewise::stats {

struct InstructionCounts {
  u64 executions = 0;        // By waves.
  u64 active_lanes = 0;      // Summed over the executions.
  u64 splits = 0;            // Executions of a branch that left some of the active lanes on, but not all.
  u64 lost_lane_cycles = 0;  // One for each vector instruction that ran while this branch kept a lane off.

  bool operator==(const InstructionCounts&) const = default;
};

// A branch is a source-level decision: an instruction that narrows EXEC by a condition, or a jump on SCC or VCC.
// Jumps on EXEC only skip code that has no lanes left, so they are not counted again.
struct Execution {
  std::vector<InstructionCounts> instructions;  // Indexed by exec::Pc.

  u64 waves = 0;
  u64 wave_instructions = 0;
  u64 vector_instructions = 0;  // Vector ALU, LDS and vector memory.
  u64 lane_instructions = 0;    // Active lanes, summed over the vector instructions.
  u64 branches = 0;
  u64 divergent_branches = 0;
  u64 setregs = 0;  // Writes of MODE.

  std::array<u64, isa::kMaxWaveSize + 1> by_active_lanes = {};  // Vector instructions.
  u64 unfilled_lane_cycles = 0;                                 // Lost to lanes that never had an item.
  u64 mergeable_instructions = 0;  // Vector instructions whose lanes would fit in others of the same work-group.

  double simd_efficiency(u32 wave_size) const {
    if (vector_instructions == 0) return 1;
    return static_cast<double>(lane_instructions) / static_cast<double>(vector_instructions * wave_size);
  }

  // Adds another launch of the same program.
  Execution& operator+=(const Execution& other) {
    if (instructions.size() < other.instructions.size()) instructions.resize(other.instructions.size());
    for (size_t pc = 0; pc < other.instructions.size(); ++pc) {
      instructions[pc].executions += other.instructions[pc].executions;
      instructions[pc].active_lanes += other.instructions[pc].active_lanes;
      instructions[pc].splits += other.instructions[pc].splits;
      instructions[pc].lost_lane_cycles += other.instructions[pc].lost_lane_cycles;
    }
    waves += other.waves;
    wave_instructions += other.wave_instructions;
    vector_instructions += other.vector_instructions;
    lane_instructions += other.lane_instructions;
    branches += other.branches;
    divergent_branches += other.divergent_branches;
    setregs += other.setregs;
    for (size_t lanes = 0; lanes < by_active_lanes.size(); ++lanes)
      by_active_lanes[lanes] += other.by_active_lanes[lanes];
    unfilled_lane_cycles += other.unfilled_lane_cycles;
    mergeable_instructions += other.mergeable_instructions;
    return *this;
  }

  bool operator==(const Execution&) const = default;
};

}  // namespace lanewise::stats
