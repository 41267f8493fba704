// Which lines a set-associative cache holds, and which of them it replaces. There is no data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "sim/config/machine.h"
#include "sim/exec/huge_pages.h"
#include "sim/memory/line.h"
#include "sim/memory/prefetch.h"

namespace lanewise::memory {

struct LineState {
  u16 miss_slot : 14 = 0;  // The slot of the miss queue through which it was fetched.
  u16 arrived : 1 = 0;     // Set once that slot is known not to matter any more.
  u16 dirty : 1 = 0;
};

// Ways come in sixteens so that the loops over them compile to a few SIMD instructions.
struct alignas(64) WayGroup {
  static constexpr u32 kWays = 16;

  WayGroup() { lines.fill(kNoLine); }

  // These return a bit for each way.
  u32 holding(Line line) const { return bits(__builtin_bit_cast(Vector<Line>, lines) == line); }
  u32 empty_or_oldest() const { return bits(std::bit_cast<Vector<u8>>(recency) <= 1); }

  void age_those_newer_than(u8 limit) {
    const auto before = std::bit_cast<Vector<u8>>(recency);
    recency = std::bit_cast<std::array<u8, kWays>>(before + std::bit_cast<Vector<u8>>(before > limit));  // True is -1.
  }

  std::array<Line, kWays> lines;
  std::array<u8, kWays> recency = {};  // 0 if empty. The newest has the number of ways, the next one less, and so on.
  std::array<LineState, kWays> states = {};

 private:
  template <class T>
  using Vector = T __attribute__((ext_vector_type(kWays)));

  static u32 bits(const auto& truths) { return std::bit_cast<u16>(__builtin_convertvector(truths, Vector<bool>)); }
};

// What the sets of one cache share.
struct SetRules {
  u8 ways = 0;
  config::Replacement replacement = config::Replacement::Lru;
  u32 evictions = 0;  // Random and bimodal replacement draw on this, and so repeat exactly from run to run.
};

class CacheSet {
 public:
  struct Fill {
    LineState& state;
    Line dirty_victim;  // Or kNoLine.
  };

  CacheSet(std::span<WayGroup> groups, SetRules& rules) : groups_(groups), rules_(rules) {}

  LineState* use(Line line);  // Null if the line is absent; otherwise it counts as used.
  Fill fill(Line line);       // The line must be absent.
  void remove(Line line);
  void prefetch() const { memory::prefetch(groups_.data(), groups_.size()); }

 private:
  static constexpr u32 kNoWay = ~0U;

  struct Victim {
    u32 way = 0;  // In the set.
    bool stays_oldest = false;
  };

  template <class Test>
  u32 first_way(Test test) const;
  Victim apply_policy(Victim oldest);
  void make_newest(u32 way);
  WayGroup& group_of(u32 way) const { return groups_[way / WayGroup::kWays]; }

  std::span<WayGroup> groups_;
  SetRules& rules_;
};

// Looks at up to 64 ways at once, since which group has the line cannot be predicted.
template <class Test>
u32 CacheSet::first_way(Test test) const {
  constexpr u32 kGroupsAtOnce = 64 / WayGroup::kWays;
  u64 ways = 0;
  for (u32 index = 0; index < groups_.size();) {
    const u32 first = index;
    const u32 end = std::min<u32>(first + kGroupsAtOnce, groups_.size());
    for (; index < end; ++index) ways |= u64{test(groups_[index])} << (index - first) * WayGroup::kWays;
    if (ways != 0) return first * WayGroup::kWays + std::countr_zero(ways);
  }
  return kNoWay;
}

inline void CacheSet::make_newest(u32 way) {
  u8& recency = group_of(way).recency[way % WayGroup::kWays];
  const u8 before = recency;
  for (WayGroup& group : groups_) group.age_those_newer_than(before);
  recency = rules_.ways;
}

inline LineState* CacheSet::use(Line line) {
  const u32 way = first_way([line](const WayGroup& group) { return group.holding(line); });
  if (way == kNoWay) return nullptr;
  if (rules_.replacement != config::Replacement::Fifo) make_newest(way);
  return &group_of(way).states[way % WayGroup::kWays];
}

// Takes an empty way, or the oldest of a full set. Padding comes last, so it is never chosen.
inline CacheSet::Fill CacheSet::fill(Line line) {
  Victim victim = {.way = first_way([](const WayGroup& group) { return group.empty_or_oldest(); })};
  if (rules_.replacement != config::Replacement::Lru &&
      group_of(victim.way).recency[victim.way % WayGroup::kWays] != 0) {
    victim = apply_policy(victim);
  }
  WayGroup& group = group_of(victim.way);
  const u32 way = victim.way % WayGroup::kWays;
  const Line dirty_victim = group.states[way].dirty ? group.lines[way] : kNoLine;
  group.lines[way] = line;
  group.states[way] = {};
  if (!victim.stays_oldest) make_newest(victim.way);
  return {group.states[way], dirty_victim};
}

class TagArray {
 public:
  // A slice of a cache that is dealt over several channels sees one line in every `channels`.
  TagArray(u64 lines, u32 ways, config::Replacement replacement, u32 channels = 1);

  CacheSet set_of(Line line) {
    const u32 set = spread(line / channels_, sets_);
    exec::HotVector<WayGroup>& block = blocks_[set / kBlockSets];
    if (block.empty()) allocate(block);
    used_ = true;
    return {{&block[set % kBlockSets * groups_per_set_], groups_per_set_}, rules_};
  }

  void remove(Line line);
  void clear();
  void prefetch_first_block() const { prefetch(blocks_.front()); }  // Which is all of a small cache.
  void clean(std::vector<Line>& dirty);                             // Appends the lines that were dirty.

 private:
  // Sets are allocated in blocks when first used, so that a small kernel does not pay for a large cache.
  static constexpr u32 kBlockSets = 16;

  void allocate(exec::HotVector<WayGroup>& block) const;

  Divisor sets_;
  Divisor channels_;
  u32 groups_per_set_;
  SetRules rules_;
  bool used_ = false;
  exec::HotVector<exec::HotVector<WayGroup>> blocks_;
};

}  // namespace lanewise::memory
