// Constants as operands, and the fields of s_waitcnt.
#pragma once

#include <optional>

#include "isa/instruction.h"

namespace lanewise::isa {

// The inline constant that an operand of `type` reads as `bits`. Bits above the type's width are ignored.
// A packed operand reads a constant in its low half alone; to use it for both, clear that source's op_sel_hi.
std::optional<Operand> inline_constant(u64 bits, OperandType type);

// An inline constant, or else a literal, if either reads as `bits`.
std::optional<Operand> constant_operand(u64 bits, OperandType type);

// What an Inline or Literal operand reads as, zero-extended from the type's width. At 64 bits, a literal is the high
// half of a float, and is extended by its signedness for an integer.
u64 constant_value(Operand operand, OperandType type);

bool is_inline_code(u32 code);

// The inline constant for an integer from -16 to 64.
constexpr Operand inline_integer(i32 value) {
  return {Operand::Kind::Inline, static_cast<u32>(value >= 0 ? 128 + value : 192 - value)};
}

// The counts that s_waitcnt waits for. The defaults wait for nothing.
struct Waitcnt {
  static constexpr u32 kMaxVm = 63;
  static constexpr u32 kMaxExp = 7;
  static constexpr u32 kMaxLgkm = 15;

  u32 vm = kMaxVm;
  u32 exp = kMaxExp;
  u32 lgkm = kMaxLgkm;

  bool operator==(const Waitcnt&) const = default;
};

// A count above its field's range waits for nothing.
constexpr u32 pack_waitcnt(Waitcnt counts) {
  const u32 vm = std::min(counts.vm, Waitcnt::kMaxVm);
  return (vm & 15) | std::min(counts.exp, Waitcnt::kMaxExp) << 4 | std::min(counts.lgkm, Waitcnt::kMaxLgkm) << 8 |
         vm >> 4 << 14;
}

constexpr Waitcnt unpack_waitcnt(u32 imm) {
  return {.vm = (imm & 15) | (imm >> 14 & 3) << 4, .exp = imm >> 4 & 7, .lgkm = imm >> 8 & 15};
}

}  // namespace lanewise::isa
