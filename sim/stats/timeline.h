// When and where a work-group ran.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "sim/stats/timing.h"

namespace lanewise::stats {

struct WaveSpan {
  u32 simd = 0;
  Cycles end = 0;
  u64 instructions = 0;
};

// Its waves are placed together.
struct GroupSpan {
  std::array<u32, 3> id = {};
  u64 index = 0;  // In the launch, with x running fastest.
  u32 xcd = 0;
  u32 unit = 0;  // In its XCD.
  Cycles begin = 0;
  Cycles end = 0;
  std::span<const WaveSpan> waves;
  u64 dispatch_id = 0;  // Of its launch.
};

// Called as each work-group ends.
using GroupObserver = std::function<void(const GroupSpan&)>;

}  // namespace lanewise::stats
