// What the pattern of a wave's addresses costs in the vector L1, whether its lines hit or miss.
#pragma once

#include "sim/config/machine.h"
#include "sim/exec/access.h"
#include "sim/memory/throughput.h"

namespace lanewise::core {

struct AccessTime {
  u32 transfer_cycles = 0;  // For the addresses to go in or the data to move, whichever is longer.
  u32 cycles = 0;           // That, or the time in the tag banks.
  u32 scatter_cycles = 0;   // The part of `cycles` that neither its bytes nor its lines account for.
};

// Lanes go through in groups, and a group's data moves at the full rate only if its bytes are consecutive.
// Tags are looked up for a quad of lanes at a time. A quad that lies close together is merged and needs no time of its
// own; any other takes as long as its busiest tag bank.
class Coalescer {
 public:
  explicit Coalescer(const config::Machine& machine);

  AccessTime time(const exec::Access& access) const;

 private:
  u32 transfer_cycles(u32 consecutive_bytes, u32 scattered_bytes) const;
  u32 scattered_bytes(const exec::Access& access) const;
  u32 tag_cycles(const exec::Access& access) const;

  u32 group_lanes_;
  u32 address_cycles_;
  memory::Ticks ticks_per_byte_;
  memory::Ticks scattered_ticks_per_byte_;
  u32 quad_bytes_;
  u32 line_shift_;
  u32 banks_;
  u32 bank_cycles_;
};

// Atomics on distinct words run side by side, and those on one word in turn. This is the turns that a line takes, as a
// mean over the access's lines.
u32 atomic_turns(const exec::Access& access, u32 line_bytes);

}  // namespace lanewise::core
