// A coarse model of a launch, in which a group is only an amount of work. It knows ramp-up, tail and imbalance.
#pragma once

#include <span>
#include <vector>

#include "sim/config/machine.h"

namespace lanewise::sampling {

// In wave instructions.
struct GroupWork {
  f32 total = 0;
  f32 longest_wave = 0;
};

// Cycles per wave instruction.
struct Pace {
  f64 latency = 0;     // Of a wave that nothing hinders.
  f64 throughput = 0;  // Of a compute unit that is kept busy.
};

u32 die_of(const config::Machine& machine, u64 group, u64 groups);

struct Schedule {
  const config::Machine& machine;
  u32 slots = 1;        // Groups that a compute unit holds.
  f64 group_waves = 1;  // At 64 lanes, for the dispatch rate.
  std::span<const GroupWork> groups;

  // When the last group ends. On each unit, older groups take what they can use and younger ones get the rest.
  f64 cycles(const Pace& pace, std::vector<f64>* starts = nullptr) const;

  // The throughput at which that comes closest to `measured`.
  Pace fit(f64 latency, f64 measured) const;
};

}  // namespace lanewise::sampling
