// Conversions that the hardware lacks, from those between i32 and f32 or f64.
#include "codegen/expand/expansions.h"

namespace lanewise::codegen::expression {
namespace {

using ir::kF32;
using ir::kF64;
using ir::kI32;

// Every step is exact. The low word of a negative number needs all of f64's precision.
Value float_to_double_word(Value x, bool is_signed) {
  const Value whole = float_machine("v_trunc", {is_signed ? resize(x, kF64) : x});
  const Value high = float_machine("v_floor", {whole * 0x1p-32});
  const Value low = convert(Op::FpToU, fma(high, -0x1p32, whole), kI32);
  return join(low, convert(is_signed ? Op::FpToS : Op::FpToU, high, kI32));
}

// A NaN has already given zero, and a signed number below the range its minimum in the high word.
Value saturate_double_word(Value x, Value result, bool is_signed) {
  const Value lowest = Operand(is_signed ? u64{1} << 63 : 0).like(result);
  result = select(x >= (is_signed ? 0x1p63 : 0x1p64), ~lowest, result);
  return select(x <= (is_signed ? -0x1p63 : 0.0), lowest, result);
}

// Shifts the leading bits into the high word. Any bit left below sets its last, so that it rounds as the whole would.
Value double_word_to_single(Value x, bool is_signed) {
  const Value high = high_half(x);
  const Value leading =
      is_signed ? high ^ x.emitter->make(Op::FunnelShr, kI32, {high, low_half(x), Operand(31).like(high)}) : high;
  const Value shift = binary(Op::UMin, unary(Op::FindHighBit, leading), 32);
  const Value shifted = x << shift;
  const Value sticky = binary(Op::UMin, low_half(shifted), 1);
  const Value rounded = convert(is_signed ? Op::SToFp : Op::UToFp, high_half(shifted) | sticky, kF32);
  return ldexp(rounded, Operand(32).like(shift) - shift);
}

}  // namespace

Value float_to_integer(Value x, Type type, bool is_signed, bool is_in_range) {
  const bool fits_a_word = type.bits() <= 32 || (x.bits() == 16 && is_in_range);
  if (x.bits() == 16) x = resize(x, kF32);
  if (!fits_a_word) {
    const Value result = float_to_double_word(x, is_signed);
    return is_in_range ? result : saturate_double_word(x, result, is_signed);
  }
  Value word = convert(is_signed ? Op::FpToS : Op::FpToU, x, kI32);
  if (type.bits() < 32 && !is_in_range) {
    const u64 highest = low_bits(type.bits() - (is_signed ? 1 : 0));
    word = is_signed ? binary(Op::SMax, binary(Op::SMin, word, highest), ~highest) : binary(Op::UMin, word, highest);
  }
  return resize(word, type, is_signed);
}

Value integer_to_float(Value x, Type type, bool is_signed) {
  // An integer that f32 must round is beyond f16's range anyway.
  if (type == ir::kF16) return resize(integer_to_float(x, kF32, is_signed), type);
  const Op op = is_signed ? Op::SToFp : Op::UToFp;
  if (x.bits() <= 32) return convert(op, resize(x, kI32, is_signed), type);
  if (type == kF32) return double_word_to_single(x, is_signed);
  const Value high = convert(op, high_half(x), kF64);
  return fma(high, 0x1p32, convert(Op::UToFp, low_half(x), kF64));
}

// Rounding to odd keeps a second rounding from seeing a tie that was not there.
Value narrow_to_odd_single(Value x) {
  Emitter& emitter = *x.emitter;
  const Value single = [&] {
    const RoundingScope nearest(emitter, ir::Rounding::NearestEven);
    return resize(x, kF32);
  }();
  const Value back = resize(single, kF64);
  const Value toward_zero = as_integer(single) - resize(fabs(back) > fabs(x), kI32);
  return bitcast(toward_zero | resize(back != x, kI32), kF32);
}

Value narrow_double_to_half(Value x) {
  Emitter& emitter = *x.emitter;
  const Value odd = narrow_to_odd_single(x);
  const bool kept = emitter.keep_denormals;
  if (emitter.flushes_f32_denormals() && emitter.rounding != ir::Rounding::Default) emitter.keep_denormals = true;
  const Value half = resize(odd, ir::kF16);
  emitter.keep_denormals = kept;
  return half;
}

}  // namespace lanewise::codegen::expression
