#include "sim/memory/tag_array.h"

namespace lanewise::memory {
namespace {

using config::Replacement;

constexpr u32 kWays = WayGroup::kWays;
constexpr u32 kBimodalPeriod = 32;  // As in Qureshi and others, ISCA 2007.

u32 random_below(u32 limit, u32 draw) {
  const u32 scattered = draw * kGoldenRatio;
  return u64{(scattered ^ scattered >> 15) * kGoldenRatio} * limit >> 32;
}

}  // namespace

// Chooses another victim than the oldest, or says that the new line is to stay the oldest.
CacheSet::Victim CacheSet::apply_policy(Victim oldest) {
  ++rules_.evictions;
  oldest.stays_oldest = rules_.replacement == Replacement::Bimodal && rules_.evictions % kBimodalPeriod != 0;
  if (rules_.replacement != Replacement::Random) return oldest;
  return {.way = random_below(rules_.ways, rules_.evictions)};
}

void CacheSet::remove(Line line) {
  for (WayGroup& group : groups_) {
    if (group.holding(line) == 0) continue;
    const u32 way = std::countr_zero(group.holding(line));
    const u8 removed = group.recency[way];
    for (WayGroup& each : groups_) {
      for (u8& recency : each.recency) recency += recency != 0 && recency < removed ? 1 : 0;
    }
    group.lines[way] = kNoLine;
    group.recency[way] = 0;
    group.states[way] = {};
    return;
  }
}

TagArray::TagArray(u64 lines, u32 ways, Replacement replacement, u32 channels)
    : sets_(lines / ways),
      channels_(channels),
      groups_per_set_(ceil_div(ways, kWays)),
      rules_{static_cast<u8>(ways), replacement},
      blocks_(ceil_div(sets_.value(), kBlockSets)) {}

void TagArray::allocate(exec::HotVector<WayGroup>& block) const {
  block.resize(std::min(sets_.value(), kBlockSets) * groups_per_set_);
}

void TagArray::remove(Line line) {
  if (used_ && !blocks_[spread(line / channels_, sets_) / kBlockSets].empty()) set_of(line).remove(line);
}

void TagArray::clear() {
  if (!used_) return;
  for (exec::HotVector<WayGroup>& block : blocks_) std::ranges::fill(block, WayGroup());
  used_ = false;
}

void TagArray::clean(std::vector<Line>& dirty) {
  for (exec::HotVector<WayGroup>& block : blocks_) {
    for (WayGroup& group : block) {
      for (u32 way = 0; way < kWays; ++way) {
        if (!group.states[way].dirty) continue;
        group.states[way].dirty = 0;
        dirty.push_back(group.lines[way]);
      }
    }
  }
}

}  // namespace lanewise::memory
