// A resource of finite bandwidth, kept as the time at which it is next free.
#pragma once

#include <algorithm>
#include <cmath>

#include "sim/stats/timing.h"

namespace lanewise::memory {

// Fractions of a cycle, as integers so that sums are exact.
using Ticks = u64;
inline constexpr Ticks kTicksPerCycle = 1 << 16;

inline Ticks to_ticks(f64 cycles) { return static_cast<Ticks>(std::llround(cycles * kTicksPerCycle)); }

class Throughput {
 public:
  Cycles free_at() const { return free_at_ / kTicksPerCycle; }

  // Returns the cycle in which the work starts.
  Cycles take(Cycles earliest, Ticks duration) {
    const Ticks start = std::max(free_at_, earliest * kTicksPerCycle);
    free_at_ = start + duration;
    return start / kTicksPerCycle;
  }

 private:
  Ticks free_at_ = 0;
};

}  // namespace lanewise::memory
