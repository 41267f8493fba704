// Where each lane of a memory instruction is about to go.
#pragma once

#include "sim/exec/handlers/global.h"

namespace lanewise::exec {

// Its arrays hold anything for the lanes that are not listed. A scalar access counts as lane 0's.
struct Reach {
  void find(const Op& op, const Wave& wave, const Context& context);

  u64 global_lanes = 0;  // Without those that a buffer's descriptor puts out of range.
  Targets global;

  u64 private_lanes = 0;
  LaneArray private_addresses;

  // An instruction that moves data between LDS and memory does the opposite in LDS, a dword to a lane.
  u64 lds_lanes = 0;
  isa::MemoryOp::Kind lds_kind = isa::MemoryOp::Kind::None;
  u32 lds_bytes = 0;
  u32 lds_parts = 1;
  u32 lds_part_offset = 0;
  LaneArray lds_addresses;

  bool leaves_lds() const { return (global_lanes | private_lanes) != 0; }
  u32 lds_address(u32 lane, u32 part) const { return lds_addresses[lane] + part * lds_part_offset; }
};

// Whether a load that runs over `end` has the shape of one that a compiler has widened. Such a load is a fault only if
// the bytes past the end are used.
bool may_be_widened(const isa::OpInfo& row, u64 address, u64 end);

}  // namespace lanewise::exec
