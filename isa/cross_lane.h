// Which lane reads which, under DPP and ds_swizzle_b32.
#pragma once

#include <optional>

#include "isa/types.h"

namespace lanewise::isa {

// The s_trap with which code for narrow waves reports a shuffle that assumes wider ones.
inline constexpr i32 kShuffleTrap = 0x40;

// Values of dpp_ctrl. Below 0x100 it is a quad permutation; the row shifts and the broadcast add their operand.
enum DppControl : u16 {
  DppRowShiftLeft = 0x100,
  DppRowShiftRight = 0x110,
  DppRowRotateRight = 0x120,
  DppWaveShiftLeft = 0x130,
  DppWaveRotateLeft = 0x134,
  DppWaveShiftRight = 0x138,
  DppWaveRotateRight = 0x13C,
  DppRowMirror = 0x140,
  DppRowHalfMirror = 0x141,
  DppRowBroadcast15 = 0x142,
  DppRowBroadcast31 = 0x143,
  DppRowNewBroadcast = 0x150,
};

bool is_valid_dpp_control(u32 control);

// Whether row_mask and bank_mask let `lane` write its result.
constexpr bool dpp_lane_enabled(u32 row_mask, u32 bank_mask, u32 lane) {
  return (row_mask >> (lane / 16) & bank_mask >> (lane / 4 % 4) & 1) != 0;
}

// The lane that supplies src0 to `lane`, in a wave of 64. If there is none, or it is inactive, `lane` reads 0 under
// bound_ctrl and otherwise writes nothing.
std::optional<u32> dpp_source_lane(u32 control, u32 lane);

// The lane that `lane` reads, in a wave of 64. An inactive one gives 0.
u32 swizzle_source_lane(u32 offset, u32 lane);

}  // namespace lanewise::isa
