#include "isa/constants.h"

#include <array>

namespace lanewise::isa {
namespace {

constexpr u32 kZeroCode = 128;
constexpr u32 kLastPositiveCode = 192;
constexpr u32 kLastNegativeCode = 208;
constexpr u32 kFirstFloatCode = 240;

struct FloatConstant {
  u16 half;
  u32 single;
  u64 wide;
};

// 0.5, 1, 2 and 4 with either sign, and 1 / (2 pi).
constexpr std::array<FloatConstant, 9> kFloats = {{
    {0x3800, 0x3F000000, 0x3FE0000000000000},
    {0xB800, 0xBF000000, 0xBFE0000000000000},
    {0x3C00, 0x3F800000, 0x3FF0000000000000},
    {0xBC00, 0xBF800000, 0xBFF0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000},
    {0xC000, 0xC0000000, 0xC000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000},
    {0xC400, 0xC0800000, 0xC010000000000000},
    {0x3118, 0x3E22F983, 0x3FC45F306DC9C882},
}};

bool reads_64_bits(OperandType type) { return type.element_bits() == 64; }
u64 mask_of(OperandType type) { return low_bits(reads_64_bits(type) ? 64 : std::min<u32>(type.bits, 32)); }

u64 inline_value(u32 code, OperandType type) {
  if (code <= kLastPositiveCode) return code - kZeroCode;
  if (code <= kLastNegativeCode) return u64{kLastPositiveCode} - code;
  const FloatConstant& constant = kFloats[code - kFirstFloatCode];
  if (reads_64_bits(type)) return constant.wide;
  return type.is_float() && type.element_bits() == 16 ? constant.half : constant.single;
}

u64 literal_value(u32 literal, OperandType type) {
  if (!reads_64_bits(type)) return literal;
  if (type.is_float()) return u64{literal} << 32;
  return type.is_signed ? sign_extend(literal, 32) : literal;
}

}  // namespace

bool is_inline_code(u32 code) {
  return (code >= kZeroCode && code <= kLastNegativeCode) || code - kFirstFloatCode < kFloats.size();
}

u64 constant_value(Operand operand, OperandType type) {
  const bool literal = operand.kind == Operand::Kind::Literal;
  return (literal ? literal_value(operand.value, type) : inline_value(operand.value, type)) & mask_of(type);
}

std::optional<Operand> inline_constant(u64 bits, OperandType type) {
  bits &= low_bits(type.bits);
  const i64 integer = sign_extend(bits, std::min<u32>(type.bits, 64));
  if (integer >= -16 && integer <= 64) {
    const Operand operand = inline_integer(static_cast<i32>(integer));
    if (constant_value(operand, type) == bits) return operand;
  }
  // What a 16-bit integer operand makes of the float codes is not documented.
  if (!type.is_float() && type.element_bits() == 16) return std::nullopt;
  for (u32 code = kFirstFloatCode; code < kFirstFloatCode + kFloats.size(); ++code) {
    if (inline_value(code, type) == bits) return Operand{Operand::Kind::Inline, code};
  }
  return std::nullopt;
}

std::optional<Operand> constant_operand(u64 bits, OperandType type) {
  if (const auto operand = inline_constant(bits, type)) return operand;
  bits &= low_bits(type.bits);
  const Operand literal = Operand::literal(reads_64_bits(type) && type.is_float() ? bits >> 32 : bits);
  if (constant_value(literal, type) == bits) return literal;
  return std::nullopt;
}

}  // namespace lanewise::isa
