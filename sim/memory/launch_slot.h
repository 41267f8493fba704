// Launches that overlap share the caches, so every access says whose it is.
#pragma once

#include <array>
#include <utility>

#include "sim/stats/timing.h"

namespace lanewise::memory {

// Tells apart the launches that are on the chip at once. More than kLaunchSlots wait their turn.
using LaunchSlot = u8;
inline constexpr u32 kLaunchSlots = 16;

class TrafficByLaunch {
 public:
  stats::Traffic& operator[](LaunchSlot launch) { return traffic_[launch]; }
  stats::Traffic take(LaunchSlot launch) { return std::exchange(traffic_[launch], {}); }

 private:
  std::array<stats::Traffic, kLaunchSlots> traffic_ = {};
};

}  // namespace lanewise::memory
