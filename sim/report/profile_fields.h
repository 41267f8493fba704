// The JSON name of each field of a profile, given once for both writing and reading. Internal to sim/report.
#pragma once

#include <concepts>
#include <type_traits>

#include "sim/stats/profile.h"

namespace lanewise::report {

template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

void fields(Is<stats::SourceFile> auto& source, auto& visit) {
  visit("path", source.path);
  visit("text", source.text);
}

// A place and a cost lie flat in the object that has them.
void fields(Is<stats::Place> auto& place, auto& visit) {
  visit("file", place.file);
  visit("line", place.line);
}

void fields(Is<stats::Cost> auto& cost, auto& visit) {
  visit("executions", cost.executions);
  visit("vector_executions", cost.vector_executions);
  visit("active_lanes", cost.active_lanes);
  visit.derived("mean_active_lanes", cost.mean_active_lanes());
  visit("stalls", cost.stalls);
  visit("waited_for", cost.waited_for);
  visit("global_accesses", cost.global_accesses);
  visit("cache_lines", cost.cache_lines);
  visit("excess_lines", cost.excess_lines);
  visit("lds_cycles", cost.lds_cycles);
  visit("conflict_cycles", cost.conflict_cycles);
  visit.optional("scatter_cycles", cost.scatter_cycles);
}

void fields(Is<stats::Wait> auto& wait, auto& visit) {
  visit("instruction", wait.instruction);
  visit("wave_cycles", wait.wave_cycles);
}

void fields(Is<stats::InstructionProfile> auto& instruction, auto& visit) {
  visit("offset", instruction.offset);
  visit("text", instruction.text);
  fields(instruction.place, visit);
  visit("origin", instruction.origin);
  visit("live_vgprs", instruction.live_vgprs);
  visit("live_sgprs", instruction.live_sgprs);
  visit("jump_target", instruction.jump_target);
  fields(instruction.cost, visit);
  visit("waits", instruction.waits);
}

void fields(Is<stats::LineProfile> auto& line, auto& visit) {
  fields(line.place, visit);
  visit("live_vgprs", line.live_vgprs);
  visit("live_sgprs", line.live_sgprs);
  fields(line.cost, visit);
}

void fields(Is<stats::BranchProfile> auto& branch, auto& visit) {
  visit("instruction", branch.instruction);
  fields(branch.place, visit);
  visit("is_loop", branch.is_loop);
  visit("executions", branch.executions);
  visit("splits", branch.splits);
  visit("lost_lane_cycles", branch.lost_lane_cycles);
}

void fields(Is<stats::Overhead> auto& overhead, auto& visit) {
  visit("instructions", overhead.instructions);
  visit("executions", overhead.executions);
  visit("wave_cycles", overhead.wave_cycles);
}

void fields(Is<stats::DivergenceProfile> auto& divergence, auto& visit) {
  visit("active_lanes", divergence.active_lanes);
  visit("branches", divergence.branches);
  visit("unfilled_lane_cycles", divergence.unfilled_lane_cycles);
  visit("structurization", divergence.structurization);
  visit("wave_compaction_bound", divergence.wave_compaction_bound);
  visit("group_compaction_bound", divergence.group_compaction_bound);
}

void fields(Is<stats::LiveVariable> auto& variable, auto& visit) {
  visit("name", variable.name);
  visit("vgprs", variable.vgprs);
  visit("sgprs", variable.sgprs);
}

void fields(Is<stats::RegisterSample> auto& sample, auto& visit) {
  visit("cycle", sample.cycle);
  visit("waves", sample.waves);
  visit("allocated_vgprs", sample.allocated_vgprs);
  visit("live_vgprs", sample.live_vgprs);
}

void fields(Is<stats::PressureProfile> auto& pressure, auto& visit) {
  visit("peak_instruction", pressure.peak_instruction);
  visit("peak_place", pressure.peak_place);
  visit("peak_variables", pressure.peak_variables);
  visit("allocated_vgprs", pressure.allocated_vgprs);
  visit("mean_live_vgprs", pressure.mean_live_vgprs);
  visit("achieved_waves_per_simd", pressure.achieved_waves_per_simd);
  visit("next_waves_per_simd", pressure.next_waves_per_simd);
  visit("vgprs_to_shed", pressure.vgprs_to_shed);
  visit("sgprs_to_shed", pressure.sgprs_to_shed);
  visit("spills", pressure.spills);
  visit("spill_bytes", pressure.spill_bytes);
  visit("timeline", pressure.timeline);
}

void fields(Is<stats::RooflineLevel> auto& level, auto& visit) {
  visit("level", level.level);
  visit("bytes", level.bytes);
  visit("peak_bytes_per_cycle", level.peak_bytes_per_cycle);
}

void fields(Is<stats::Roofline> auto& roofline, auto& visit) {
  visit("flops", roofline.flops);
  visit("integer_operations", roofline.integer_operations);
  visit("peak_flops_per_cycle", roofline.peak_flops_per_cycle);
  visit("peak_integer_operations_per_cycle", roofline.peak_integer_operations_per_cycle);
  visit("levels", roofline.levels);
}

void fields(Is<stats::Finding> auto& finding, auto& visit) {
  visit("kind", finding.kind);
  fields(finding.place, visit);
  visit("instruction", finding.instruction);
  visit("wave_cycles", finding.wave_cycles);
  visit("cycles", finding.cycles);
  visit("message", finding.message);
  visit("advice", finding.advice);
}

void fields(Is<stats::FlowBlock> auto& block, auto& visit) {
  visit("path", block.path);
  visit("first_line", block.first_line);
  visit("last_line", block.last_line);
  visit("is_flow", block.is_flow);
  visit("masks", block.masks);
  visit("instruction", block.instruction);
  visit("successors", block.successors);
}

void fields(Is<stats::FlowGraph> auto& graph, auto& visit) {
  visit("stage", graph.stage);
  visit("blocks", graph.blocks);
}

void fields(Is<stats::Profile> auto& profile, auto& visit) {
  visit("findings", profile.findings);
  visit("divergence", profile.divergence);
  visit("pressure", profile.pressure);
  visit("roofline", profile.roofline);
  visit("lines", profile.lines);
  visit("instructions", profile.instructions);
  visit("graphs", profile.graphs);
}

}  // namespace lanewise::report
