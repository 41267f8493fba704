#include "sim/exec/lane_use.h"

#include <algorithm>
#include <bit>

namespace lanewise::exec {

LaneUse::LaneUse(const Program& program)
    : code_(program.code()), wave_size_(program.wave_size()), lost_(program.size()) {}

void LaneUse::count_partial(Wave& wave, Pc first, Pc end, u64 exec) {
  const Preceding from = code_.preceding[first];
  const Preceding to = code_.preceding[end];
  const u32 active = std::popcount(exec);
  const u32 vector_instructions = to.vector_instructions - from.vector_instructions;
  partial_[active] += vector_instructions;
  wave.idle.clock += vector_instructions;

  // Ideal compaction keeps one partly filled wave open for each block. Lanes that fit in it need no wave of their own.
  std::vector<u8>& spare = wave.group->spare_lanes();
  if (spare.empty()) spare.resize(code_.block_vectors.size());
  for (u32 block = from.blocks; block < to.blocks; ++block) {
    mergeable_ += active <= spare[block] ? code_.block_vectors[block] : 0;
    spare[block] = (spare[block] - active) & (wave_size_ - 1);
  }

  if (!wave.ended) return;
  for (const IdleLanes::Set& set : wave.idle.sets) charge(wave.idle, set, set.lanes);
}

// The switch to an else side is no decision of its own: it belongs to the branch whose lanes it brings back.
void LaneUse::switch_lanes(Wave& wave, Pc pc, u64 before, u64 after) {
  IdleLanes& idle = wave.idle;
  u64 returning = after & ~before;
  for (size_t index = idle.sets.size(); returning != 0 && index-- > 0;) {
    IdleLanes::Set& set = idle.sets[index];
    const u64 lanes = set.lanes & returning;
    if (lanes == 0) continue;
    charge(idle, set, lanes);
    idle.deciding = set.branch;
    returning ^= lanes;
    set.lanes ^= lanes;
    if (set.lanes == 0) idle.sets.erase(idle.sets.begin() + index);
  }
  if (code_.steps[pc].ends_in_decision || !idle.deciding) idle.deciding = pc;
  if (const u64 leaving = before & ~after) idle.sets.push_back({leaving, idle.clock, *idle.deciding});
}

void LaneUse::charge(const IdleLanes& idle, const IdleLanes::Set& set, u64 lanes) {
  (set.branch == IdleLanes::kUnfilled ? unfilled_ : lost_[set.branch]) +=
      std::popcount(lanes) * (idle.clock - set.since);
}

void LaneUse::add_to(stats::Execution& total) const {
  u64 full = total.vector_instructions;
  for (u32 active = 0; active < wave_size_; ++active) {
    total.by_active_lanes[active] = partial_[active];
    full -= partial_[active];
  }
  total.by_active_lanes[wave_size_] = full;
  for (Pc pc = 0; pc < lost_.size(); ++pc) total.instructions[pc].lost_lane_cycles = lost_[pc];
  total.unfilled_lane_cycles = unfilled_;
  total.mergeable_instructions = mergeable_;
}

}  // namespace lanewise::exec
