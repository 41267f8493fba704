// What the compiler and the model must agree on: the limits of one compute unit, and the occupancy rule.
#pragma once

#include <string_view>

#include "isa/types.h"

namespace lanewise::isa {

inline constexpr u32 kMaxWaveSize = 64;
inline constexpr u32 kAddressableVgprs = 256;  // As many AGPRs again.
inline constexpr u32 kAddressableSgprs = 102;
inline constexpr u32 kSpecialSgprs = 6;  // VCC, FLAT_SCRATCH and XNACK_MASK are allocated with the rest.
inline constexpr u32 kMaxGroupSize = 1024;

// Counts are for waves of `wave_size` lanes: a file of the same bytes holds twice the registers at half the width.
struct Target {
  u32 wave_size = 64;
  u32 simds_per_cu = 4;
  u32 wave_slots_per_simd = 8;
  u32 vgprs_per_simd = 512;
  u32 vgpr_granule = 8;
  u32 sgprs_per_simd = 800;
  u32 sgpr_granule = 1;
  u32 lds_bytes_per_cu = 65536;
  u32 lds_granule_bytes = 512;

  u64 all_lanes() const { return low_bits(wave_size); }
  bool operator==(const Target&) const = default;
};

struct ResourceUse {
  u32 vgprs = 0;  // VGPRs plus AGPRs.
  u32 sgprs = 0;  // Without the special registers.
  u32 lds_bytes = 0;
  u32 group_size = 64;
};

enum class Limiter : u8 { WaveSlots, Vgprs, Sgprs, Lds, GroupSize };
std::string_view limiter_name(Limiter limiter);

struct Occupancy {
  u32 waves_per_simd = 0;
  u32 groups_per_cu = 0;  // Zero if a work-group does not fit.
  Limiter limiter = Limiter::WaveSlots;
};

Occupancy occupancy(const Target& target, const ResourceUse& use);

// The most registers that a wave may have while `waves_per_simd` of them fit.
u32 max_vgprs_for(const Target& target, u32 waves_per_simd);
u32 max_sgprs_for(const Target& target, u32 waves_per_simd);

// The waves that each SIMD must hold for one work-group to fit.
u32 waves_per_simd_for_group(const Target& target, u32 group_size);

}  // namespace lanewise::isa
