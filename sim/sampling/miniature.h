// A small machine and a few of a launch's groups, chosen so that each compute unit fares as it would in the real run.
#pragma once

#include <vector>

#include "sim/config/machine.h"
#include "sim/exec/launch.h"
#include "sim/sampling/probe.h"

namespace lanewise::sampling {

struct Miniature {
  config::Machine machine;
  std::vector<u64> groups;  // In rising order.

  // What its Infinity Cache holds at the start: all of the launch's buffers, or none if they do not fit.
  std::vector<exec::DeviceMemory::Allocation> cached;
};

Miniature plan_miniature(const config::Machine& machine, const exec::Launch& launch, const Probe& probe);

// How many of the launch's groups a compute unit holds at once.
u32 group_slots(const config::Machine& machine, const exec::Launch& launch);

}  // namespace lanewise::sampling
