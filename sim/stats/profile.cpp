#include "sim/stats/profile.h"

namespace lanewise::stats {

Cost& Cost::operator+=(const Cost& other) {
  executions += other.executions;
  vector_executions += other.vector_executions;
  active_lanes += other.active_lanes;
  stalls += other.stalls;
  waited_for += other.waited_for;
  global_accesses += other.global_accesses;
  cache_lines += other.cache_lines;
  excess_lines += other.excess_lines;
  lds_cycles += other.lds_cycles;
  conflict_cycles += other.conflict_cycles;
  scatter_cycles += other.scatter_cycles;
  return *this;
}

bool indices_in_range(const Profile& profile, size_t source_count) {
  bool valid = true;
  const auto check_instruction = [&](u32 index) { valid &= index < profile.instructions.size(); };
  const auto check_place = [&](Place place) { valid &= !place.known() || place.file < source_count; };
  for (const InstructionProfile& instruction : profile.instructions) {
    check_place(instruction.place);
    if (instruction.jump_target) check_instruction(*instruction.jump_target);
    for (const Wait& wait : instruction.waits) check_instruction(wait.instruction);
  }
  for (const LineProfile& line : profile.lines) check_place(line.place);
  for (const BranchProfile& branch : profile.divergence.branches) {
    check_place(branch.place);
    check_instruction(branch.instruction);
  }
  for (const Finding& finding : profile.findings) {
    check_place(finding.place);
    check_instruction(finding.instruction);
  }
  for (const FlowGraph& graph : profile.graphs) {
    for (const FlowBlock& block : graph.blocks) {
      if (block.instruction) check_instruction(*block.instruction);
    }
  }
  check_place(profile.pressure.peak_place);
  if (!profile.instructions.empty()) check_instruction(profile.pressure.peak_instruction);
  return valid;
}

}  // namespace lanewise::stats
