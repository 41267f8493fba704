// The hardware has no integer division. It becomes a multiplication by an underestimate of the reciprocal, and a
// correction from the remainder. A signed one divides the magnitudes.
#include <llvm/Support/DivisionByConstantInfo.h>

#include <algorithm>
#include <bit>

#include "codegen/expand/expansions.h"

namespace lanewise::codegen::expression {
namespace {

using ir::kF32;
using ir::kF64;
using ir::kI32;
using ir::kI64;

// Up to this many bits, an f32 product with the reciprocal cannot pass the next integer.
constexpr u32 kExactInFloat = 22;

bool wants_remainder(Op op) { return op == Op::URem || op == Op::SRem; }

// A bound on the bits of an unsigned value, from a short look at how it was made.
u32 significant_bits(Value x, u32 depth = 6) {
  const ir::Instr& instr = x.instr();
  if (instr.op == Op::Const) return std::bit_width(instr.imm);
  if (instr.op == Op::Special && instr.imm <= static_cast<u64>(ir::Special::ItemIdZ)) return 10;
  if (depth == 0) return x.bits();
  const auto of = [&](u32 index) { return significant_bits(x.emitter->value(instr.operands[index]), depth - 1); };
  const auto count = [&] { return x.emitter->function().constant_bits(instr.operands[1]).value_or(0) % x.bits(); };
  switch (instr.op) {
    case Op::ZExt:
    case Op::UDiv: return of(0);
    case Op::Trunc: return std::min(of(0), x.bits());
    case Op::And:
    case Op::UMin: return std::min(of(0), of(1));
    case Op::Or:
    case Op::Xor: return std::max(of(0), of(1));
    case Op::Select: return std::max(of(1), of(2));
    case Op::Add: return std::min(std::max(of(0), of(1)) + 1, x.bits());
    case Op::Mul: return std::min(of(0) + of(1), x.bits());
    case Op::LShr: return std::max<i32>(of(0) - count(), 0);
    default: return x.bits();
  }
}

bool may_be_negative(Value x) { return significant_bits(x) == x.bits(); }

// Likewise for the magnitude of a signed one.
u32 magnitude_bits(Value x, bool is_signed) {
  if (is_signed && x.instr().op == Op::SExt) return x.emitter->type_of(x.instr().operands[0]).bits();
  return significant_bits(x);
}

Value negate_if(Value x, Value mask) { return (x ^ mask) - mask; }

Value magnitude_of(Value x, bool is_signed) {
  if (!is_signed || !may_be_negative(x)) return x;
  if (x.bits() == 32) return binary(Op::SMax, x, -x);
  if (magnitude_bits(x, true) > 32) return negate_if(x, sign_mask(x));
  const Value narrow = resize(x, kI32);
  return resize(binary(Op::SMax, narrow, -narrow), kI64);
}

Value with_sign(Op op, Value result, Value a, Value b) {
  if (!is_signed_division(op)) return result;
  const bool by_a = may_be_negative(a);
  const bool by_b = op == Op::SDiv && may_be_negative(b);
  if (!by_a && !by_b) return result;
  return negate_if(result, sign_mask(by_a && by_b ? a ^ b : by_a ? a : b));
}

Value unsigned_by_constant(Value a, u64 divisor) {
  if (std::has_single_bit(divisor)) return a >> std::countr_zero(divisor);
  if (divisor > low_bits(significant_bits(a))) return Operand(0).like(a);
  const auto magic =
      llvm::UnsignedDivisionByConstantInfo::get(llvm::APInt(a.bits(), divisor), a.bits() - significant_bits(a));
  const Value high = multiply_high(a >> magic.PreShift, Operand(magic.Magic.getZExtValue()).like(a), false);
  return (magic.IsAdd ? ((a - high) >> 1) + high : high) >> magic.PostShift;
}

Value signed_by_constant(Value a, i64 divisor) {
  const u32 bits = a.bits();
  const u64 magnitude = divisor < 0 ? -static_cast<u64>(divisor) : divisor;
  if (std::has_single_bit(magnitude)) {
    const u32 shift = std::countr_zero(magnitude);
    const Value biased = shift == 0 ? a : a + ((shift == 1 ? a : sign_mask(a)) >> (bits - shift));
    const Value quotient = binary(Op::AShr, biased, shift);
    return divisor < 0 ? -quotient : quotient;
  }
  const auto magic = llvm::SignedDivisionByConstantInfo::get(llvm::APInt(bits, divisor, true));
  Value high = multiply_high(a, Operand(magic.Magic.getZExtValue()).like(a), true);
  if ((divisor < 0) != magic.Magic.isNegative()) high = divisor < 0 ? high - a : high + a;
  return binary(Op::AShr, high, magic.ShiftAmount) + (high >> (bits - 1));
}

Value divide_by_constant(Op op, Value a, u64 divisor) {
  if (divisor == 0) return Operand(0).like(a);
  const i64 signed_divisor = sign_extend(divisor, a.bits());
  const bool is_signed = is_signed_division(op) && (signed_divisor < 0 || may_be_negative(a));
  if (!is_signed && wants_remainder(op) && std::has_single_bit(divisor)) return a & (divisor - 1);
  const Value quotient = is_signed ? signed_by_constant(a, signed_divisor) : unsigned_by_constant(a, divisor);
  return wants_remainder(op) ? a - quotient * divisor : quotient;
}

Value approximate_reciprocal(Value x) { return machine("v_rcp_iflag_f32", kF32, {x}); }

Value divide_small(Value a, Value b, bool remainder) {
  const Value x = convert(Op::UToFp, a, kF32);
  const Value y = convert(Op::UToFp, b, kF32);
  const Value estimate = float_machine("v_trunc", {x * approximate_reciprocal(y)});
  const Value quotient = convert(Op::FpToU, estimate, kI32) + resize(fma(-estimate, y, x) >= y, kI32);
  return remainder ? a - binary(Op::MulU24, quotient, b) : quotient;
}

// The estimate is at most two short.
Value divide_words(Value a, const Reciprocal& reciprocal, bool remainder) {
  const Value b = Operand(reciprocal.magnitude).like(a);
  Value quotient = binary(Op::MulHiU, a, reciprocal.scaled);
  const Value rest = a - quotient * b;
  const Value less = binary(Op::UMin, rest, rest - b);  // The difference wraps to something larger if rest < b.
  if (remainder) return binary(Op::UMin, less, less - b);
  quotient = select(rest >= b, quotient + 1, quotient);
  return select(less >= b, quotient + 1, quotient);
}

// Two steps of long division in f64, which runs at full rate: the first gives 48 bits and the second the rest, or one
// less.
Value divide_long(Value a, Value b, bool remainder) {
  const Value y = integer_to_float(b, kF64, false);
  Value inverse = float_machine("v_rcp", {y});
  inverse = fma(fma(-y, inverse, 1), inverse, inverse);
  inverse = fma(fma(-y, inverse, 1 - 0x1p-49), inverse, inverse);  // Short by more than all the rounding errors.

  const Value first = float_to_integer(integer_to_float(a, kF64, false) * inverse, kI64, false, true);
  Value rest = a - first * b;
  const Value second = resize(convert(Op::FpToU, integer_to_float(rest, kF64, false) * inverse, kI32), kI64);
  rest = rest - second * b;
  return remainder ? select(rest >= b, rest - b, rest) : first + second + resize(rest >= b, kI64);
}

Value divide_low_halves(Value a, Value b, bool remainder) {
  return resize(divide_integers(remainder ? Op::URem : Op::UDiv, resize(a, kI32), resize(b, kI32)), kI64);
}

// Most 64-bit operands are sizes and indices that would fit in 32, so it pays to look.
Value divide_double_words(Value a, Value b, bool remainder) {
  if (std::max(significant_bits(a), significant_bits(b)) <= 32) return divide_low_halves(a, b, remainder);
  Emitter& emitter = *a.emitter;
  const ir::BlockId narrow = emitter.function().add_block("divide.narrow");
  const ir::BlockId wide = emitter.function().add_block("divide.wide");
  const ir::BlockId done = emitter.function().add_block("divide.done");
  emitter.branch(((high_half(a) | high_half(b)) == 0).id, narrow, wide);
  emitter.move_to(narrow);
  const Value short_result = divide_low_halves(a, b, remainder);
  emitter.jump(done);
  emitter.move_to(wide);
  const Value long_result = divide_long(a, b, remainder);
  emitter.jump(done);
  emitter.move_to(done);
  return emitter.make({.op = Op::Phi, .type = kI64, .blocks = {narrow, wide}}, Values{short_result, long_result});
}

}  // namespace

bool is_signed_division(Op op) { return op == Op::SDiv || op == Op::SRem; }

bool needs_reciprocal(Op op, Value a, Value b) {
  const bool is_signed = is_signed_division(op);
  return a.bits() == 32 && !b.constant() &&
         std::max(magnitude_bits(a, is_signed), magnitude_bits(b, is_signed)) > kExactInFloat;
}

// One Newton step in integers, after Rodeheffer's "Software Integer Division".
Reciprocal reciprocal_of(Value divisor, bool is_signed) {
  const RoundingScope nearest(*divisor.emitter, ir::Rounding::NearestEven);
  const Value magnitude = magnitude_of(divisor, is_signed);
  const Value estimate =
      convert(Op::FpToU, approximate_reciprocal(convert(Op::UToFp, magnitude, kF32)) * (0x1p32 - 512), kI32);
  return {magnitude, estimate + binary(Op::MulHiU, estimate, -magnitude * estimate)};
}

Value divide_with(Op op, Value a, Value b, const Reciprocal& reciprocal) {
  return with_sign(op, divide_words(magnitude_of(a, is_signed_division(op)), reciprocal, wants_remainder(op)), a, b);
}

Value divide_integers(Op op, Value a, Value b) {
  const RoundingScope nearest(*a.emitter, ir::Rounding::NearestEven);
  const bool is_signed = is_signed_division(op);
  if (a.bits() < 32) {
    return resize(divide_integers(op, resize(a, kI32, is_signed), resize(b, kI32, is_signed)), a.type());
  }
  if (b.constant()) {
    const bool fits_a_word = a.bits() == 64 && std::max(significant_bits(a), significant_bits(b)) <= 32;
    return fits_a_word ? divide_low_halves(a, b, wants_remainder(op)) : divide_by_constant(op, a, *b.constant());
  }
  if (needs_reciprocal(op, a, b)) return divide_with(op, a, b, reciprocal_of(b, is_signed));
  const Value x = magnitude_of(a, is_signed);
  const Value y = magnitude_of(b, is_signed);
  return with_sign(op, (a.bits() == 32 ? divide_small : divide_double_words)(x, y, wants_remainder(op)), a, b);
}

Value multiply_high(Value a, Value b, bool is_signed) {
  if (a.bits() == 32) return binary(is_signed ? Op::MulHiS : Op::MulHiU, a, b);
  if (a.bits() < 32) {
    const Value x = resize(a, kI32, is_signed);
    return resize(x * resize(b, kI32, is_signed) >> a.bits(), a.type());
  }
  // No sum overflows: a product of words leaves room for two more words.
  const auto wide = [](Value word) { return resize(word, kI64); };
  const Value a0 = low_half(a);
  const Value a1 = high_half(a);
  const Value b0 = low_half(b);
  const Value b1 = high_half(b);
  const Value middle = wide(a1) * wide(b0) + wide(binary(Op::MulHiU, a0, b0));
  const Value other = wide(a0) * wide(b1) + wide(low_half(middle));
  const Value high = wide(a1) * wide(b1) + wide(high_half(middle)) + wide(high_half(other));
  return is_signed ? high - (sign_mask(a) & b) - (sign_mask(b) & a) : high;
}

}  // namespace lanewise::codegen::expression
