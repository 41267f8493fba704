// How addresses become cache lines, and lines find their channel and set.
#pragma once

#include "isa/types.h"

namespace lanewise::memory {

// A line's physical number. 32 bits keep the tags of a whole chip small enough for the host's caches.
using Line = u32;
inline constexpr Line kNoLine = ~Line{0};

inline constexpr u32 kGoldenRatio = 0x9E37'79B1;  // Multiplying by it scatters any stride evenly.

// There are no page tables: distant regions of the address space are folded onto different parts of the physical one.
constexpr Line line_of(u64 address, u32 line_shift) {
  const u64 number = address >> line_shift;
  return static_cast<u32>(number) ^ (static_cast<u32>(number >> 32) * kGoldenRatio & 0xFFF0'0000);
}

// Divides by multiplying, which is exact for every 32-bit dividend and several times quicker.
class Divisor {
 public:
  constexpr Divisor(u32 value) : reciprocal_(~u64{0} / value), value_(value) {}

  constexpr u32 value() const { return value_; }
  friend constexpr u32 operator/(u32 dividend, Divisor divisor) {
    return static_cast<__uint128_t>(divisor.reciprocal_) * (u64{dividend} + 1) >> 64;
  }

 private:
  u64 reciprocal_;
  u32 value_;
};

// Deals indices to `places` in turn, starting each round somewhere else so that strides do not pile up in one place.
constexpr u32 spread(u32 index, Divisor places) {
  const u32 count = places.value();
  const u32 round = index / places;
  const u32 place = index - round * count + static_cast<u32>(u64{round * kGoldenRatio} * count >> 32);
  return place < count ? place : place - count;
}

}  // namespace lanewise::memory
