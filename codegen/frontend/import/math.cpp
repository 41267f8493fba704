// v_exp_f32 and v_log_f32 work in base two, and neither takes nor gives a denormal.
#include "codegen/frontend/import/math.h"

#include <limits>
#include <numbers>

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kF32;
using ir::kI32;

constexpr f64 kInfinity = std::numeric_limits<f64>::infinity();

f64 log2_of(Base base) {
  return base == Base::Two ? 1 : base == Base::E ? std::numbers::log2e : std::numbers::ln10 * std::numbers::log2e;
}

// x times a constant, as a rounded product and what that leaves out.
std::pair<Value, Value> exact_product(Value x, f64 constant) {
  const f64 head = static_cast<f32>(constant);
  const Value product = x * head;
  return {product, fma(x, constant - head, fma(x, head, -product))};
}

Value either(Value condition, f64 if_true, f64 if_false) {
  return select(condition, condition.emitter->number(kF32, if_true), if_false);
}

}  // namespace

Value exponential(Base base, Value x, bool approximate) {
  if (x.bits() == 16) {
    return base == Base::Two ? float_machine("v_exp", {x}) : resize(exponential(base, resize(x, kF32), true), x.type());
  }
  if (base == Base::Two) {
    if (approximate || x.emitter->flushes_f32_denormals()) return float_machine("v_exp", {x});
    const Value is_tiny = x < -126;
    return float_machine("v_exp", {x + either(is_tiny, 64, 0)}) * either(is_tiny, 0x1p-64, 1);
  }
  if (approximate) return float_machine("v_exp", {x * log2_of(base)});
  const auto [power, error] = exact_product(x, log2_of(base));
  const Value whole = float_machine("v_rndne", {power});
  const Value result = ldexp(float_machine("v_exp", {power - whole + error}), convert(Op::FpToS, whole, kI32));
  // Far out, the fraction is lost.
  return select(x > 200, Operand(kInfinity).like(x), select(x < -200, Operand(0).like(x), result));
}

Value logarithm(Base base, Value x, bool approximate) {
  if (x.bits() == 16) {
    return base == Base::Two ? float_machine("v_log", {x}) : resize(logarithm(base, resize(x, kF32), true), x.type());
  }
  const f64 factor = 1 / log2_of(base);
  const Value is_tiny = approximate || x.emitter->flushes_f32_denormals() ? Value() : x < 0x1p-126;
  Value result = float_machine("v_log", {is_tiny ? x * either(is_tiny, 0x1p32, 1) : x});
  if (base != Base::Two && approximate) return result * factor;
  if (base != Base::Two) {
    const auto [product, error] = exact_product(result, factor);
    result = select(fabs(result) < kInfinity, product + error, result);
  }
  return is_tiny ? result - either(is_tiny, 32 * factor, 0) : result;
}

Value copy_sign(Value magnitude, Value sign) {
  const auto insert = [](Value a, Value b) { return machine("v_bfi_b32", kI32, {Operand(0x7FFFFFFF).like(a), a, b}); };
  switch (magnitude.bits()) {
    case 16: return bitcast((as_integer(magnitude) & 0x7FFF) | (as_integer(sign) & 0x8000), ir::kF16);
    case 32: return bitcast(insert(as_integer(magnitude), as_integer(sign)), kF32);
    default: return bitcast(join(low_half(magnitude), insert(high_half(magnitude), high_half(sign))), ir::kF64);
  }
}

Value round_half_away(Value x) {
  const Value whole = float_machine("v_trunc", {x});
  return whole + copy_sign(select(fabs(x - whole) >= 0.5, Operand(1).like(x), 0), x);
}

Value sine_or_cosine(std::string_view instruction, Value radians) {
  return float_machine(instruction, {radians * (std::numbers::inv_pi / 2)});
}

Value load_exponent(Value x, Value exponent) {
  const Type type = x.bits() == 16 ? ir::kI16 : kI32;
  if (exponent.bits() > type.bits()) exponent = binary(Op::SMax, binary(Op::SMin, exponent, 0x7FFF), -0x8000);
  return ldexp(x, resize(exponent, type, true));
}

Value propagating_nan(Op op, Value a, Value b) {
  const Value number = binary(op, a, b);
  return select(compare_floats(ir::Unordered, a, b), a + b, number);
}

}  // namespace lanewise::codegen::frontend
