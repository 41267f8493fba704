#include "isa/target.h"

#include <algorithm>
#include <array>

namespace lanewise::isa {

std::string_view limiter_name(Limiter limiter) {
  static constexpr std::array<std::string_view, 5> kNames = {"wave_slots", "vgprs", "sgprs", "lds", "group_size"};
  return kNames[static_cast<size_t>(limiter)];
}

Occupancy occupancy(const Target& target, const ResourceUse& use) {
  const u32 waves_per_group = ceil_div(std::max(use.group_size, 1U), target.wave_size);
  const auto groups_of = [&](u32 waves_per_simd) { return waves_per_simd * target.simds_per_cu / waves_per_group; };

  Occupancy result{.groups_per_cu = groups_of(target.wave_slots_per_simd)};
  if (result.groups_per_cu * waves_per_group < target.wave_slots_per_simd * target.simds_per_cu) {
    result.limiter = Limiter::GroupSize;
  }
  const auto limit = [&](u32 groups, Limiter limiter) {
    if (groups < result.groups_per_cu) result = {.groups_per_cu = groups, .limiter = limiter};
  };
  limit(groups_of(target.vgprs_per_simd / round_up(std::max(use.vgprs, 1U), target.vgpr_granule)), Limiter::Vgprs);
  limit(groups_of(target.sgprs_per_simd / round_up(use.sgprs + kSpecialSgprs, target.sgpr_granule)), Limiter::Sgprs);
  if (use.lds_bytes > 0)
    limit(target.lds_bytes_per_cu / round_up(use.lds_bytes, target.lds_granule_bytes), Limiter::Lds);
  result.waves_per_simd = ceil_div(u64{result.groups_per_cu} * waves_per_group, target.simds_per_cu);
  return result;
}

u32 max_vgprs_for(const Target& target, u32 waves_per_simd) {
  const u32 share = target.vgprs_per_simd / waves_per_simd / target.vgpr_granule * target.vgpr_granule;
  return std::min(share, 2 * kAddressableVgprs);
}

u32 max_sgprs_for(const Target& target, u32 waves_per_simd) {
  const u32 share = target.sgprs_per_simd / waves_per_simd / target.sgpr_granule * target.sgpr_granule;
  return std::min(share - std::min(share, kSpecialSgprs), kAddressableSgprs);
}

u32 waves_per_simd_for_group(const Target& target, u32 group_size) {
  return ceil_div(ceil_div(group_size, target.wave_size), target.simds_per_cu);
}

}  // namespace lanewise::isa
