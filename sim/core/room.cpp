#include "sim/core/room.h"

#include <algorithm>

namespace lanewise::core {

Footprint footprint_of(const isa::Target& target, const isa::ResourceUse& use) {
  return {.waves_per_group = static_cast<u32>(ceil_div(use.group_size, target.wave_size)),
          .vgprs = static_cast<u32>(round_up(std::max(use.vgprs, 1U), target.vgpr_granule)),
          .sgprs = static_cast<u32>(round_up(use.sgprs + isa::kSpecialSgprs, target.sgpr_granule)),
          .lds_bytes = static_cast<u32>(round_up(use.lds_bytes, target.lds_granule_bytes))};
}

Room::Room(const isa::Target& target)
    : simds_(target.simds_per_cu, {target.wave_slots_per_simd, target.vgprs_per_simd, target.sgprs_per_simd}),
      lds_bytes_(target.lds_bytes_per_cu),
      filled_simd_(target.simds_per_cu - 1) {}

u32 Room::waves_that_fit(const Footprint& footprint) const {
  u32 waves = 0;
  for (const Free& free : simds_) {
    if (free.slots > 0) waves += std::min({free.slots, free.vgprs / footprint.vgprs, free.sgprs / footprint.sgprs});
  }
  return waves;
}

u32 Room::add_wave(const Footprint& footprint) {
  u32 simd = filled_simd_;
  u32 most_slots = 0;
  for (u32 tried = 0; tried < simds_.size(); ++tried) {
    simd = simd + 1 == simds_.size() ? 0 : simd + 1;
    const Free& free = simds_[simd];
    if (free.slots <= most_slots || free.vgprs < footprint.vgprs || free.sgprs < footprint.sgprs) continue;
    most_slots = free.slots;
    filled_simd_ = simd;
  }
  Free& free = simds_[filled_simd_];
  free = {free.slots - 1, free.vgprs - footprint.vgprs, free.sgprs - footprint.sgprs};
  return filled_simd_;
}

void Room::remove_wave(const Footprint& footprint, u32 simd) {
  Free& free = simds_[simd];
  free = {free.slots + 1, free.vgprs + footprint.vgprs, free.sgprs + footprint.sgprs};
}

}  // namespace lanewise::core
