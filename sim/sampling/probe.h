// What can be learnt about a launch without changing memory.
#pragma once

#include <vector>

#include "sim/exec/launch.h"

namespace lanewise::sampling {

struct Probe {
  f64 wave_instructions = 0;  // A guess at the whole launch's.
  f64 memory_share = 0;       // Cache lines that vector memory instructions touch, per instruction.
};

// Runs a few groups from across the grid, and throws their stores away.
Probe probe(const exec::Launch& launch);

// Whether a group may wait for another, or take its work from a shared queue. Such groups cannot be run apart.
bool groups_may_interact(const exec::Launch& launch);

// The allocations that the arguments point into.
std::vector<exec::DeviceMemory::Allocation> buffers_of(const exec::Launch& launch);

}  // namespace lanewise::sampling
