// What the compute units share while one host thread steps them through one launch.
#pragma once

#include <optional>
#include <span>

#include "sim/config/machine.h"
#include "sim/core/datapath.h"
#include "sim/core/lds_banks.h"
#include "sim/exec/executor.h"
#include "sim/stats/timeline.h"
#include "sim/stats/timing.h"

namespace lanewise::core {

struct LaunchContext {
  // Counts go to `sum`. Refuses a work-group that does not fit on a compute unit.
  LaunchContext(const config::Machine& machine, const exec::Launch& launch, stats::Timing& sum);

  const exec::Launch& launch;
  std::span<const exec::InstructionInfo> infos;
  stats::Timing& timing;
  exec::Executor executor;
  LdsBanks lds_banks;
  std::optional<Datapath> datapath;
  stats::GroupObserver observe_group;  // May be empty.

  u32 waves_per_simd = 0;  // As many as the slots and both register files hold.
  u32 groups_per_cu = 0;   // As many as the LDS holds.

  u64 finished_groups = 0;
  Cycles last_wave_end = 0;
};

}  // namespace lanewise::core
