// What an instruction cache or a TLB holds. They are taken to be warm, as in a program that has run for a while: only
// a key that has to displace another misses.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/memory/line.h"

namespace lanewise::memory {

class WarmSet {
 public:
  WarmSet(u32 entries, u32 ways) : sets_(std::max(entries / ways, 1U)), ways_(ways) {}

  // The key is then its set's newest, in place of the least recently used.
  bool misses(u32 key) {
    if (keys_.empty()) keys_.resize(size_t{sets_.value()} * ways_, kNoLine);
    u32* set = &keys_[size_t{key - key / sets_ * sets_.value()} * ways_];
    if (set[0] == key) return false;
    u32* place = std::find(set, set + ways_ - 1, key);
    const bool missed = *place != key && *place != kNoLine;
    std::copy_backward(set, place, place + 1);
    set[0] = key;
    return missed;
  }

 private:
  Divisor sets_;
  u32 ways_;
  std::vector<u32> keys_;
};

}  // namespace lanewise::memory
