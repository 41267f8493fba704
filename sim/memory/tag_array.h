// Which lines a set-associative cache holds, and which of them it replaces. There is no data.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "sim/config/machine.h"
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

  std::array<Line, kWays> lines;
  std::array<u8, kWays> recency = {};  // 0 if empty. The newest has the number of ways, the next one less, and so on.
  std::array<LineState, kWays> states = {};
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
  void make_newest(WayGroup& group, u32 way);

  std::span<WayGroup> groups_;
  SetRules& rules_;
};

class TagArray {
 public:
  // A slice of a cache that is dealt over several channels sees one line in every `channels`.
  TagArray(u64 lines, u32 ways, config::Replacement replacement, u32 channels = 1);

  CacheSet set_of(Line line) {
    const u32 set = spread(line / channels_, sets_);
    std::vector<WayGroup>& block = blocks_[set / kBlockSets];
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

  void allocate(std::vector<WayGroup>& block) const;

  Divisor sets_;
  Divisor channels_;
  u32 groups_per_set_;
  SetRules rules_;
  bool used_ = false;
  std::vector<std::vector<WayGroup>> blocks_;
};

}  // namespace lanewise::memory
