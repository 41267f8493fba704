// The MODE register's floating-point fields.
#pragma once

#include "isa/types.h"

namespace lanewise::isa {

// In the hardware's numbering.
enum class Rounding : u8 { NearestEven, Up, Down, TowardZero };
enum class Denormals : u8 { FlushBoth, KeepInputs, KeepOutputs, KeepBoth };

// f16 shares its fields with f64.
inline constexpr u32 kModeRoundF32 = 0x03;
inline constexpr u32 kModeRoundF64 = 0x0C;
inline constexpr u32 kModeDenormF32 = 0x30;
inline constexpr u32 kModeDenormF64 = 0xC0;
inline constexpr u32 kModeKeepInputs = 0x50;  // One bit of each denormal field.
inline constexpr u32 kModeKeepResults = 0xA0;
inline constexpr u32 kModeDx10Clamp = 1 << 8;
inline constexpr u32 kModeIeee = 1 << 9;
inline constexpr u32 kModeF16Saturates = 1 << 23;
inline constexpr u32 kModeGprIndex = 1 << 27;
inline constexpr u32 kModeSkipVector = 1 << 28;
inline constexpr u32 kModeForkDepthShift = 29;
inline constexpr u32 kDefaultMode = kModeDenormF32 | kModeDenormF64 | kModeDx10Clamp | kModeIeee;

// The fields that govern floats of this width.
constexpr u32 rounding_field(u32 bits) { return bits == 32 ? kModeRoundF32 : kModeRoundF64; }
constexpr u32 denormal_field(u32 bits) { return bits == 32 ? kModeDenormF32 : kModeDenormF64; }

inline constexpr u32 kHwRegMode = 1;

// The immediate of s_setreg and s_getreg.
constexpr u32 hwreg(u32 id, u32 offset, u32 size) { return id | offset << 6 | (size - 1) << 11; }

struct HwRegField {
  u32 id = 0;
  u32 offset = 0;
  u32 size = 32;

  constexpr u32 mask() const { return static_cast<u32>(low_bits(size) << offset); }
};

constexpr HwRegField unpack_hwreg(u32 imm) { return {imm & 63, imm >> 6 & 31, (imm >> 11 & 31) + 1}; }

}  // namespace lanewise::isa
