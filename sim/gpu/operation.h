// What the host asks of the GPU besides launches, and what it hears back.
#pragma once

#include "sim/stats/execution.h"
#include "sim/stats/timing.h"

namespace lanewise::gpu {

using Ticket = u64;  // Names a launch, transfer or event. They count up from 1.

struct Transfer {
  enum class Kind : u8 { ToDevice, FromDevice, WithinDevice, Fill };

  Kind kind = Kind::ToDevice;
  u64 to = 0;
  u64 from = 0;
  u64 bytes = 0;
};

struct Finished {
  Ticket ticket = 0;
  Cycles begin = 0;  // For a launch, its first dispatch, which follows the host's overhead.
  Cycles end = 0;
  stats::Execution execution;  // Of a launch.
};

}  // namespace lanewise::gpu
