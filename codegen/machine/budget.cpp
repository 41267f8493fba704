#include "codegen/machine/budget.h"

#include <algorithm>

namespace lanewise::codegen::mir {

Budget budget_for(const ir::Module& module, const ir::Function& function, const isa::Target& target,
                  const Options& options) {
  u32 waves = 1;
  for (const ir::Function& other : module.functions) {
    if (!other.kernel || (function.kernel && &other != &function)) continue;
    waves = std::max({waves, isa::waves_per_simd_for_group(target, other.kernel->max_group_size),
                      std::min(other.kernel->min_waves_per_simd, target.wave_slots_per_simd)});
  }
  const auto capped = [](u32 limit, u32 cap) { return cap == 0 ? limit : std::min(limit, cap); };
  return {.vgprs = capped(isa::max_vgprs_for(target, waves), options.max_vgprs),
          .sgprs = capped(isa::max_sgprs_for(target, waves), options.max_sgprs)};
}

}  // namespace lanewise::codegen::mir
