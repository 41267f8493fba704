// What the compute units know of a launch, and where they count for it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "sim/config/machine.h"
#include "sim/core/datapath.h"
#include "sim/core/lds_banks.h"
#include "sim/core/pipe.h"
#include "sim/core/room.h"
#include "sim/exec/executor.h"
#include "sim/memory/launch_slot.h"
#include "sim/stats/timeline.h"
#include "sim/stats/timing.h"

namespace lanewise::core {

using memory::LaunchSlot;

// The part that host threads share. It does not change while the launch runs.
struct PlacedLaunch {
  // Refuses a work-group that does not fit on a compute unit.
  PlacedLaunch(const config::Machine& machine, const exec::Launch& launch);

  const exec::Launch& launch;
  Footprint footprint;
  LaunchSlot slot = 0;
  bool is_observed = false;  // Whether anyone wants its `ended_groups`.
};

struct EndedGroup {
  stats::GroupSpan span;  // Without its waves.
  std::vector<stats::WaveSpan> waves;
};

// One host thread's own part. It holds only sums and working space, so it does not matter which thread steps a unit.
struct alignas(64) LaunchContext {
  LaunchContext(const config::Machine& machine, const exec::Launch& launch, stats::Timing& sum);

  const exec::Launch& launch;
  std::span<const exec::InstructionInfo> infos;
  bool overflows_instruction_cache = false;  // Otherwise its fetches are not looked up.
  std::vector<Pipe> pipes;
  std::span<stats::InstructionTiming> counts;  // Those of `timing`.
  stats::Timing& timing;
  exec::Executor executor;
  LdsBanks lds_banks;
  std::optional<Datapath> datapath;

  u64 finished_groups = 0;
  u64 unfinished_waves = 0;  // When the launch was cut short.
  Cycles last_wave_end = 0;
  std::vector<EndedGroup> ended_groups;  // In this quantum.
};

using LaunchContexts = std::array<LaunchContext*, memory::kLaunchSlots>;  // One thread's, by slot.

}  // namespace lanewise::core
