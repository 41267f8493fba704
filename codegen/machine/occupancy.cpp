#include "codegen/machine/occupancy.h"

namespace lanewise::codegen::mir {

Pressure same_occupancy_limit(const Function& function, const isa::Target& target, Pressure needed) {
  const Budget budget = function.budget;
  isa::ResourceUse use{.vgprs = std::min<u32>(needed.vgprs, budget.vgprs),
                       .sgprs = std::min<u32>(needed.sgprs, budget.sgprs),
                       .group_size = target.wave_size};
  // LDS is taken per work-group, so it is sure to limit the waves only at the largest group size.
  u32 waves = isa::occupancy(target, use).waves_per_simd;
  if (function.kernel && function.kernel->lds_bytes > 0) {
    const u32 groups = target.lds_bytes_per_cu / round_up(function.kernel->lds_bytes, target.lds_granule_bytes);
    waves = std::min(waves, isa::waves_per_simd_for_group(
                                target, groups * round_up(function.kernel->max_group_size, target.wave_size)));
  }
  waves = std::max(waves, 1U);
  return {
      .sgprs = static_cast<i32>(std::min(budget.sgprs, isa::max_sgprs_for(target, waves))),
      .vgprs = static_cast<i32>(std::min({budget.vgprs, isa::max_vgprs_for(target, waves), isa::kAddressableVgprs}))};
}

}  // namespace lanewise::codegen::mir
