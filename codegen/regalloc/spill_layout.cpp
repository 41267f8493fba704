#include "codegen/regalloc/spill_layout.h"

#include <algorithm>

#include "codegen/machine/calling_convention.h"

namespace lanewise::codegen::regalloc {
namespace {

using mir::RegClass;

bool moves_between_vector_slots(const mir::Function& function) {
  for (const mir::BlockId id : function.block_ids()) {
    for (const mir::Phi& phi : function.blocks[id].phis) {
      const auto is_elsewhere = [&](mir::Reg source) {
        return source && function.regs[source].physical != function.regs[phi.result].physical;
      };
      if (function.class_of(phi.result) == RegClass::VgprSlot && std::ranges::any_of(phi.sources, is_elsewhere))
        return true;
    }
  }
  return false;
}

}  // namespace

// A callee would overwrite a caller's lanes, so code with calls keeps scalar slots in memory.
u32 vgprs_for_sgpr_spills(const mir::Function& function, const isa::Target& target) {
  if (function.uses_calling_convention) return 0;
  const u32 wanted = ceil_div(function.used_of(RegClass::SgprSlot), target.wave_size);
  return std::min(wanted, std::max(function.budget.vgprs / 4, 1U));
}

SpillLayout::SpillLayout(const mir::Function& function, const isa::Target& target)
    : wave_size(target.wave_size),
      first_lane_vgpr(function.used_of(RegClass::Vgpr)),
      carrier_vgpr(mir::kSpillCarrierVgpr) {
  const u32 scalar = function.used_of(RegClass::SgprSlot);
  const u32 vector = function.used_of(RegClass::VgprSlot);
  if (!function.uses_calling_convention) {
    const u32 vgprs = vgprs_for_sgpr_spills(function, target);
    slots_in_lanes = scalar <= vgprs * wave_size ? scalar : (vgprs - 1) * wave_size;
    carrier_vgpr = first_lane_vgpr + vgprs - 1;
    slots_in_agprs = std::min(vector, function.budget.vgprs - std::min(function.budget.vgprs, isa::kAddressableVgprs));
  }
  scalar_slots = function.frame_bytes;
  vector_slots = scalar_slots + 4 * ceil_div(scalar - slots_in_lanes, wave_size);
  emergency_slots = vector_slots + 4 * (vector - slots_in_agprs);
  frame_bytes = emergency_slots + (moves_between_vector_slots(function) ? 8 : 0);
  if (function.uses_calling_convention) frame_bytes = round_up(frame_bytes, mir::kStackAlignment);
}

}  // namespace lanewise::codegen::regalloc
