// Where one memory instruction went: what a timing model needs to know of it.
#pragma once

#include <array>
#include <span>

#include "isa/target.h"

namespace lanewise::exec {

// A flat instruction may have both a global and an LDS part. InstructionInfo has the direction and the bytes per lane.
struct Access {
  // Global and private memory: the distinct lines, each by its first byte's address, in order of first use.
  std::span<const u64> lines() const { return {line_storage.data(), line_count}; }
  u32 line_count = 0;
  u32 bytes = 0;            // What the lanes asked for, in all.
  bool contiguous = false;  // The lanes cover [address, address + bytes), each byte once.
  u64 address = 0;          // Set if `contiguous`, as scalar memory always is. Scalar memory lists no lines.
  // Unless `contiguous`: each of `lanes` has `piece_bytes` at its address, and other lanes hold any value.
  // Interleaved memory, such as a stack, takes several pieces, which all lie alike.
  u32 piece_bytes = 0;
  u64 lanes = 0;
  alignas(64) std::array<u64, isa::kMaxWaveSize> lane_addresses = {};

  // LDS.
  enum class Pattern : u8 {
    Scattered,
    Uniform,      // Every active lane has the same address.
    Consecutive,  // The active lanes are adjacent, and each follows the one before by InstructionInfo::lane_bytes.
  };
  u64 lds_lanes = 0;  // Zero if no bank was touched.
  Pattern lds_pattern = Pattern::Scattered;
  u32 lds_parts = 0;  // 2 for ds_read2 and ds_write2, otherwise 1.
  // Part p of lane l is at byte lds_addresses[l] + lds_offsets[p]. Inactive lanes hold any value.
  std::array<u32, 2> lds_offsets = {};
  alignas(64) std::array<u32, isa::kMaxWaveSize> lds_addresses = {};

  std::array<u64, isa::kMaxWaveSize * 5> line_storage = {};  // An unaligned private dwordx4 touches five rows.
};

}  // namespace lanewise::exec
