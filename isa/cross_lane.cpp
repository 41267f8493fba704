#include "isa/cross_lane.h"

namespace lanewise::isa {
namespace {

u32 quad_source(u32 selectors, u32 lane) { return (lane & ~3U) | (selectors >> 2 * (lane & 3) & 3); }

std::optional<u32> lane_if(bool exists, u32 lane) { return exists ? std::optional(lane) : std::nullopt; }

}  // namespace

bool is_valid_dpp_control(u32 control) {
  if (control < DppRowShiftLeft) return true;
  if (control < DppWaveShiftLeft) return control % 16 != 0;
  if (control < DppRowMirror) return control % 4 == 0;
  return control <= DppRowBroadcast31 || (control & ~15U) == DppRowNewBroadcast;
}

std::optional<u32> dpp_source_lane(u32 control, u32 lane) {
  if (control < DppRowShiftLeft) return quad_source(control, lane);
  const u32 row = lane & ~15U;
  const u32 column = lane & 15;
  const u32 count = control & 15;
  switch (control < DppWaveShiftLeft || control >= DppRowNewBroadcast ? control - count : control) {
    case DppRowShiftLeft: return lane_if(column + count < 16, lane + count);
    case DppRowShiftRight: return lane_if(column >= count, lane - count);
    case DppRowRotateRight: return row | ((column - count) & 15);
    case DppWaveShiftLeft: return lane_if(lane < 63, lane + 1);
    case DppWaveRotateLeft: return (lane + 1) & 63;
    case DppWaveShiftRight: return lane_if(lane > 0, lane - 1);
    case DppWaveRotateRight: return (lane - 1) & 63;
    case DppRowMirror: return lane ^ 15;
    case DppRowHalfMirror: return lane ^ 7;
    case DppRowBroadcast15: return lane_if(lane >= 16, row - 1);
    case DppRowBroadcast31: return lane_if(lane >= 32, 31);
    case DppRowNewBroadcast: return row | count;
    default: return std::nullopt;
  }
}

u32 swizzle_source_lane(u32 offset, u32 lane) {
  const u32 group = lane & 32;
  const u32 mask = offset & 31;
  if (offset >= 0xE000) {  // FFT: the lane's bits are reversed, except those in the mask.
    const u32 reversed = __builtin_bitreverse32(lane & 31) >> 27;
    return group | reversed >> __builtin_popcount(mask) | (lane & mask);
  }
  if (offset >= 0xC000) {  // Rotation, which also leaves the bits in the mask alone.
    const u32 count = offset >> 5 & 31;
    const u32 rotated = (offset & 0x400) != 0 ? lane - count : lane + count;
    return group | (lane & mask) | (rotated & ~mask & 31);
  }
  if (offset >= 0x8000) return quad_source(offset, lane);
  return group | (((lane & mask) | (offset >> 5 & 31)) ^ (offset >> 10 & 31));
}

}  // namespace lanewise::isa
