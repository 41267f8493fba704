// A small machine and a few of a launch's groups, chosen so that each compute unit fares as it would in the real run.
#pragma once

#include <vector>

#include "sim/config/machine.h"
#include "sim/exec/launch.h"
#include "sim/sampling/probe.h"

namespace lanewise::sampling {

struct Miniature {
  config::Machine machine;
  std::vector<u64> groups;  // In the order in which they run.

  // What to load its Infinity Cache with: the launch's buffers, largest first, or none if its data does not fit.
  std::vector<exec::DeviceMemory::Allocation> cached;
};

// The sample is a small share of the launch, or about `affordable` wave instructions if that is more.
Miniature plan_miniature(const config::Machine& machine, const exec::Launch& launch, const Probe& probe,
                         f64 affordable);

// How many of the launch's groups a compute unit holds at once.
u32 group_slots(const config::Machine& machine, const exec::Launch& launch);

}  // namespace lanewise::sampling
