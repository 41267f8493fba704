#include "sim/memory/tag_array.h"

namespace lanewise::memory {
namespace {

using config::Replacement;

constexpr u32 kWays = WayGroup::kWays;
constexpr u32 kBimodalPeriod = 32;  // As in Qureshi and others, ISCA 2007.

// These have no early exit, which lets them be vectorised. They return kWays for none.

u32 way_holding(const WayGroup& group, Line line) {
  u32 found = 0;
#pragma clang loop vectorize(enable) unroll(disable) interleave_count(4)
  for (u32 way = 0; way < kWays; ++way) found |= group.lines[way] == line ? kWays - way : 0;
  return kWays - found;
}

// An empty way, or the oldest of a full set. Padding comes last, so it is never chosen.
u32 way_to_replace(const WayGroup& group) {
  u8 first = kWays;
#pragma clang loop vectorize_width(16) unroll(disable)
  for (u8 way = 0; way < kWays; ++way) first = std::min<u8>(first, group.recency[way] <= 1 ? way : kWays);
  return first;
}

u32 random_below(u32 limit, u32 draw) {
  const u32 scattered = draw * kGoldenRatio;
  return u64{(scattered ^ scattered >> 15) * kGoldenRatio} * limit >> 32;
}

}  // namespace

void CacheSet::make_newest(WayGroup& group, u32 way) {
  const u8 before = group.recency[way];
  if (before == rules_.ways) return;
  for (WayGroup& each : groups_) {
    for (u8& recency : each.recency) recency -= recency > before ? 1 : 0;
  }
  group.recency[way] = rules_.ways;
}

LineState* CacheSet::use(Line line) {
  for (WayGroup& group : groups_) {
    const u32 way = way_holding(group, line);
    if (way >= kWays) continue;
    if (rules_.replacement != Replacement::Fifo) make_newest(group, way);
    return &group.states[way];
  }
  return nullptr;
}

CacheSet::Fill CacheSet::fill(Line line) {
  WayGroup* group = groups_.data();
  u32 way = way_to_replace(*group);
  while (way == kWays) way = way_to_replace(*++group);
  bool stays_oldest = false;
  if (rules_.replacement != Replacement::Lru && group->recency[way] != 0) {
    ++rules_.evictions;
    stays_oldest = rules_.replacement == Replacement::Bimodal && rules_.evictions % kBimodalPeriod != 0;
    if (rules_.replacement == Replacement::Random) {
      const u32 victim = random_below(rules_.ways, rules_.evictions);
      group = &groups_[victim / kWays];
      way = victim % kWays;
    }
  }
  const Line dirty_victim = group->states[way].dirty ? group->lines[way] : kNoLine;
  group->lines[way] = line;
  group->states[way] = {};
  if (!stays_oldest) make_newest(*group, way);
  return {group->states[way], dirty_victim};
}

void CacheSet::remove(Line line) {
  for (WayGroup& group : groups_) {
    const u32 way = way_holding(group, line);
    if (way >= kWays) continue;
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

void TagArray::allocate(std::vector<WayGroup>& block) const {
  block.resize(std::min(sets_.value(), kBlockSets) * groups_per_set_);
}

void TagArray::remove(Line line) {
  if (used_ && !blocks_[spread(line / channels_, sets_) / kBlockSets].empty()) set_of(line).remove(line);
}

void TagArray::clear() {
  if (!used_) return;
  for (std::vector<WayGroup>& block : blocks_) std::ranges::fill(block, WayGroup());
  used_ = false;
}

void TagArray::clean(std::vector<Line>& dirty) {
  for (std::vector<WayGroup>& block : blocks_) {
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
