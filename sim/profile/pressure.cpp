// What fills the registers, how much of the allocation is used, and what it would take to fit another wave.
#include <algorithm>
#include <map>
#include <tuple>

#include "sim/profile/parts.h"
#include "sim/report/format.h"
#include "sim/report/limit.h"

namespace lanewise::profile {
namespace {

// Among equals, the source's own instruction that runs most often.
u32 find_peak(Instructions instructions) {
  const auto rank = [](const stats::InstructionProfile& at) {
    return std::tuple(at.live_vgprs, at.origin == isa::origin_name(isa::Origin::Source), at.cost.executions);
  };
  return std::ranges::max_element(instructions, {}, rank) - instructions.begin();
}

std::vector<stats::LiveVariable> variables_at(const isa::CodeObject& object, u64 offset) {
  std::map<std::string, stats::LiveVariable> by_name;
  for (const isa::VariableRange& range : object.variables) {
    if (offset < range.begin || offset >= range.end) continue;
    stats::LiveVariable& variable = by_name[object.variable_names.at(range.name)];
    variable.vgprs += range.vgprs;
    variable.sgprs += range.sgprs;
  }
  std::vector<stats::LiveVariable> variables;
  for (const auto& [name, variable] : by_name) variables.push_back({name, variable.vgprs, variable.sgprs});
  std::ranges::sort(variables, [](const stats::LiveVariable& a, const stats::LiveVariable& b) {
    return std::tie(b.vgprs, b.sgprs, a.name) < std::tie(a.vgprs, a.sgprs, b.name);
  });
  return variables;
}

f64 mean_live_vgprs(Instructions instructions, bool timed) {
  f64 sum = 0;
  f64 weights = 0;
  for (const stats::InstructionProfile& instruction : instructions) {
    const f64 weight = timed ? instruction.cost.stalls.total() : instruction.cost.executions;
    sum += weight * instruction.live_vgprs;
    weights += weight;
  }
  return report::share(sum, weights);
}

std::vector<stats::RegisterSample> make_timeline(const KernelRun& run, const Listing& listing,
                                                 Instructions instructions, u32 allocated_vgprs) {
  std::vector<u32> live(run.program.size());
  for (u32 index = 0; index < listing.size(); ++index) live[listing.pcs[index]] = instructions[index].live_vgprs;
  std::vector<stats::RegisterSample> timeline;
  for (const std::vector<u32>& pcs : run.timing.census.samples) {
    stats::RegisterSample sample = {.cycle = timeline.size() * run.timing.census.interval,
                                    .waves = pcs.size(),
                                    .allocated_vgprs = pcs.size() * allocated_vgprs};
    for (const exec::Pc pc : pcs) sample.live_vgprs += live[pc];
    timeline.push_back(sample);
  }
  return timeline;
}

// Work-groups come whole, so the next step up may be more than one wave.
void find_next_step(const isa::Target& target, const isa::ResourceUse& use, stats::PressureProfile& pressure) {
  const u32 waves = isa::occupancy(target, use).waves_per_simd;
  for (u32 goal = waves + 1; goal <= target.wave_slots_per_simd; ++goal) {
    isa::ResourceUse fewer = use;
    fewer.vgprs = std::min(use.vgprs, isa::max_vgprs_for(target, goal));
    fewer.sgprs = std::min(use.sgprs, isa::max_sgprs_for(target, goal));
    const u32 reached = isa::occupancy(target, fewer).waves_per_simd;
    if (reached <= waves) continue;
    pressure.next_waves_per_simd = reached;
    pressure.vgprs_to_shed = use.vgprs - fewer.vgprs;
    pressure.sgprs_to_shed = use.sgprs - fewer.sgprs;
    return;
  }
}

}  // namespace

stats::PressureProfile profile_pressure(const KernelRun& run, const Listing& listing, Instructions instructions) {
  const isa::Target target = config::target_of(run.machine);
  const u32 peak = find_peak(instructions);
  const u32 allocated = round_up(std::max(run.kernel.vgprs, 1U), target.vgpr_granule);
  stats::PressureProfile pressure = {.peak_instruction = peak,
                                     .peak_place = nearest_place(instructions, peak),
                                     .peak_variables = variables_at(run.program.object(), instructions[peak].offset),
                                     .allocated_vgprs = allocated,
                                     .mean_live_vgprs = mean_live_vgprs(instructions, run.summary.wave_cycles > 0),
                                     .timeline = make_timeline(run, listing, instructions, allocated),
                                     .achieved_waves_per_simd = report::mean_waves_per_simd(run.summary, run.machine)};
  find_next_step(target, run.use, pressure);
  for (u32 index = 0; index < listing.size(); ++index) {
    if (!listing.is_spill(index)) continue;
    add_overhead(pressure.spills, instructions[index].cost);
    const exec::InstructionInfo& info = run.program.info(listing.pcs[index]);
    if (info.kind != exec::StepKind::VectorMemory) continue;
    pressure.spill_bytes += instructions[index].cost.active_lanes * info.lane_bytes;
  }
  return pressure;
}

}  // namespace lanewise::profile
