// The scheduler's two ways to order a region. Each takes a tracker at the region's end, and leaves it at its start.
#pragma once

#include "codegen/machine/pressure.h"
#include "codegen/machine/region.h"

namespace lanewise::codegen::mir {

// The present order, or a greedy one if that needs fewer VGPRs. Below `affordable` VGPRs, fewer changes of MODE count
// for more.
Order order_for_pressure(const Region& region, PressureTracker& tracker, i32 affordable);

struct PressureLimits {
  Pressure for_loads;       // What the target occupancy allows.
  Pressure for_arithmetic;  // A little more than the function needs anyway.
};

// The present order, with loads pulled ahead of it by up to their latency and stalls filled with later work.
Order order_for_latency(const Function& function, const Region& region, PressureTracker& tracker,
                        PressureLimits limits);

}  // namespace lanewise::codegen::mir
