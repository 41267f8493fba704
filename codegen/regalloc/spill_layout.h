// Where spill slots are. Scalar ones fill the lanes of a few VGPRs, and vector ones the AGPRs; what is left over goes
// to the frame, after the function's own arrays.
#pragma once

#include "codegen/machine/function.h"
#include "isa/target.h"

namespace lanewise::codegen::regalloc {

// The VGPRs to leave free for the function's scalar slots, once those are assigned.
u32 vgprs_for_sgpr_spills(const mir::Function& function, const isa::Target& target);

struct SpillLayout {
  SpillLayout(const mir::Function& function, const isa::Target& target);

  u32 wave_size = 0;
  u32 first_lane_vgpr = 0;
  u32 slots_in_lanes = 0;
  u32 carrier_vgpr = 0;  // Takes the other scalar slots to and from memory.
  u32 slots_in_agprs = 0;

  // Frame offsets.
  u32 scalar_slots = 0;
  u32 vector_slots = 0;
  u32 emergency_slots = 0;  // Two, for moves between vector slots.
  u32 frame_bytes = 0;      // Without the emergency slots, unless they may be needed.
};

}  // namespace lanewise::codegen::regalloc
