// What was executed, per instruction. Timed and functional runs count the same things.
#pragma once

#include <vector>

#include "isa/types.h"

namespace lanewise::stats {

struct InstructionCounts {
  u64 executions = 0;    // By waves.
  u64 active_lanes = 0;  // Summed over the executions.
  u64 splits = 0;        // Executions of a branch that left some of the active lanes on, but not all.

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
    }
    waves += other.waves;
    wave_instructions += other.wave_instructions;
    vector_instructions += other.vector_instructions;
    lane_instructions += other.lane_instructions;
    branches += other.branches;
    divergent_branches += other.divergent_branches;
    setregs += other.setregs;
    return *this;
  }

  bool operator==(const Execution&) const = default;
};

}  // namespace lanewise::stats
