// The lanes that branches and loops leave idle, and the most that compaction could win back.
#include "sim/profile/parts.h"
#include "sim/report/format.h"

namespace lanewise::profile {
namespace {

// The jump that acts on a decision: the decision itself, or the jump on the EXEC that it wrote.
std::optional<u32> jump_of(const KernelRun& run, const Listing& listing, u32 decision) {
  for (u32 index = decision; index < listing.size(); ++index) {
    const exec::InstructionInfo& info = run.program.info(listing.pcs[index]);
    if (index > decision && (info.writes_exec || info.is_decision)) break;
    if (info.kind == exec::StepKind::Branch) return index;
  }
  return std::nullopt;
}

// With its active lanes packed together, an instruction would need only the passes through the SIMD that they fill.
f64 wave_compaction_bound(std::span<const u64> by_active_lanes, const config::Cu& cu) {
  f64 passes = 0;
  f64 needed = 0;
  for (u32 active = 0; active < by_active_lanes.size(); ++active) {
    passes += by_active_lanes[active] * ceil_div(cu.wave_size, cu.simd_width);
    needed += by_active_lanes[active] * ceil_div(active, cu.simd_width);
  }
  return report::share(passes - needed, passes);
}

}  // namespace

stats::DivergenceProfile profile_divergence(const KernelRun& run, const Listing& listing, Instructions instructions) {
  const stats::Execution& execution = run.execution;
  const auto histogram = std::span(execution.by_active_lanes).first(run.program.wave_size() + 1);
  stats::DivergenceProfile divergence = {
      .active_lanes = {histogram.begin(), histogram.end()},
      .unfilled_lane_cycles = execution.unfilled_lane_cycles,
      .wave_compaction_bound = wave_compaction_bound(histogram, run.machine.cu),
      .group_compaction_bound = report::share(execution.mergeable_instructions, execution.vector_instructions)};

  for (u32 index = 0; index < listing.size(); ++index) {
    if (listing.is_structure(index)) add_overhead(divergence.structurization, instructions[index].cost);
    const stats::InstructionCounts& counts = execution.instructions[listing.pcs[index]];
    const bool decided = run.program.info(listing.pcs[index]).is_decision && counts.executions > 0;
    if (!decided && counts.lost_lane_cycles == 0) continue;
    const std::optional<u32> jump = jump_of(run, listing, index);
    divergence.branches.push_back({.instruction = index,
                                   .place = nearest_place(instructions, index),
                                   .is_loop = jump && listing.loop_exits[*jump],
                                   .executions = counts.executions,
                                   .splits = counts.splits,
                                   .lost_lane_cycles = counts.lost_lane_cycles});
  }
  return divergence;
}

}  // namespace lanewise::profile
