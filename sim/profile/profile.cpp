#include "sim/profile/profile.h"

#include <algorithm>
#include <map>

#include "sim/profile/flow_graphs.h"
#include "sim/profile/parts.h"

namespace lanewise::profile {
namespace {

std::vector<stats::LineProfile> sum_lines(Instructions instructions) {
  std::map<stats::Place, stats::LineProfile> by_place;
  for (const stats::InstructionProfile& instruction : instructions) {
    stats::LineProfile& line = by_place[instruction.place];
    line.place = instruction.place;
    line.live_vgprs = std::max(line.live_vgprs, instruction.live_vgprs);
    line.live_sgprs = std::max(line.live_sgprs, instruction.live_sgprs);
    line.cost += instruction.cost;
  }
  std::vector<stats::LineProfile> lines;
  for (const auto& [place, line] : by_place) lines.push_back(line);
  return lines;
}

}  // namespace

stats::Place nearest_place(Instructions instructions, u32 index) {
  while (index > 0 && !instructions[index].place.known()) --index;
  return instructions[index].place;
}

void add_overhead(stats::Overhead& overhead, const stats::Cost& cost) {
  ++overhead.instructions;
  overhead.executions += cost.executions;
  overhead.wave_cycles += cost.stalls.total() + cost.waited_for;
  // A wait is the cost of the access that it waits for, and the time before the first instruction is nobody's.
  using stats::Stall;
  for (const Stall cause : {Stall::WaitVmem, Stall::WaitLds, Stall::WaitSmem, Stall::Dispatch}) {
    overhead.wave_cycles -= cost.stalls[cause];
  }
}

stats::Profile make_profile(const KernelRun& run, std::vector<stats::SourceFile>& sources) {
  Listing listing = make_listing(run);
  if (listing.pcs.empty()) return {};
  stats::Profile profile;
  profile.instructions = profile_instructions(run, listing, sources);
  listing.loop_exits = find_loop_exits(run, listing, profile.instructions);
  profile.lines = sum_lines(profile.instructions);
  profile.divergence = profile_divergence(run, listing, profile.instructions);
  profile.pressure = profile_pressure(run, listing, profile.instructions);
  profile.roofline = profile_roofline(run, listing, profile.instructions);
  profile.graphs = flow_graphs(run.program.object(), run.kernel, profile);
  if (run.summary.wave_cycles > 0) profile.findings = make_findings(run, listing, profile);
  return profile;
}

}  // namespace lanewise::profile
