// Random choices that are the same with every standard library.
#pragma once

#include <initializer_list>
#include <iterator>

#include "isa/types.h"

namespace lanewise::fuzz {

class Random {
 public:
  explicit Random(u64 seed) : state_(seed) { state_ = bits(); }

  u64 bits() {  // SplitMix64.
    u64 mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
  }
  u32 below(u64 limit) { return bits() % limit; }
  u32 between(u32 least, u32 most) { return least + below(most - least + 1); }
  bool percent(u32 chance) { return below(100) < chance; }

  template <class Range>
  auto pick(const Range& range) {
    return std::data(range)[below(std::size(range))];
  }
  template <class T>
  T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

 private:
  u64 state_;
};

}  // namespace lanewise::fuzz
