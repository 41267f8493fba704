// What the pattern of a wave's addresses costs in the vector L1, whether its lines hit or miss.
#pragma once

#include "sim/config/machine.h"
#include "sim/exec/access.h"
#include "sim/memory/throughput.h"

namespace lanewise::core {

struct AccessTime {
  u32 transfer_cycles = 0;  // For the addresses to go in or the data to move, whichever is longer.
  u32 tag_cycles = 0;
};

// Lanes go through in groups, and a group's data moves at the full rate only if its bytes are consecutive.
// Tags are looked up for a quad of lanes at a time. A quad that lies close together is merged and needs no time of its
// own; any other takes as long as its busiest tag bank.
class Coalescer {
 public:
  explicit Coalescer(const config::Machine& machine);

  AccessTime time(const exec::Access& access, u32 lane_bytes) const;

 private:
  u32 transfer_cycles(const exec::Access& access, u32 lane_bytes) const;
  u32 tag_cycles(const exec::Access& access, u32 lane_bytes) const;

  u32 group_lanes_;
  u32 address_cycles_;
  memory::Ticks ticks_per_byte_;
  memory::Ticks scattered_ticks_per_byte_;
  u32 quad_bytes_;
  u32 line_shift_;
  u32 banks_;
  u32 bank_cycles_;
};

}  // namespace lanewise::core
