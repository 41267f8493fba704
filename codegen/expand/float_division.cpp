// Division and square root, refined from the hardware's estimates with fused multiply-adds. The refinement always
// rounds to nearest, which keeps each residual exact; only the last step takes a direction.
#include "codegen/expand/expansions.h"

namespace lanewise::codegen::expression {
namespace {

using ir::kF32;
using ir::kI32;
using ir::Rounding;

bool is_directed(const Emitter& emitter) { return emitter.rounding >= Rounding::Up; }
bool is_dynamic(Emitter& emitter) { return emitter.rounding == Rounding::Default && emitter.function().dynamic_mode; }
bool is_nearest(Emitter& emitter) { return !is_directed(emitter) && !is_dynamic(emitter); }

// The isa::Rounding in force for values of x's type.
Value rounding_field(Value x) {
  Emitter& emitter = *x.emitter;
  if (is_dynamic(emitter))
    return emitter.make(Op::GetReg, kI32, {}, isa::hwreg(isa::kHwRegMode, x.bits() == 32 ? 0 : 2, 2));
  return emitter.number(kI32, static_cast<u32>(emitter.rounding) - static_cast<u32>(Rounding::NearestEven));
}

bool is_number(Value x, f64 number) { return x.id == Operand(number).like(x).id; }
Value estimate_inverse(Value x) { return float_machine("v_rcp", {x}); }
Value mantissa_of(Value x) { return float_machine("v_frexp_mant", {x}); }

Value refine_inverse(Value x, Value inverse) {
  for (u32 step = 0; step < x.bits() / 32; ++step) inverse = fma(fma(-x, inverse, 1), inverse, inverse);
  return inverse;
}

Value refine_quotient(Value a, Value b, Value inverse, Value quotient) {
  return fma(fma(-b, quotient, a), inverse, quotient);
}

// The hardware scales the operands out of the way of overflow and underflow, and undoes it in v_div_fmas.
Value divide_to_nearest(Value a, Value b) {
  Emitter& emitter = *a.emitter;
  const RoundingScope nearest(emitter, Rounding::NearestEven);
  const Value y = float_machine("v_div_scale", {b, b, a});
  const Value estimate = estimate_inverse(y);
  const Value x = float_machine("v_div_scale", {a, b, a});
  const Value scaled = float_machine("v_div_scale", {a, b, a}, ir::MachineFlag);

  const bool kept = emitter.keep_denormals;
  if (a.bits() == 32 && emitter.flushes_f32_denormals()) emitter.keep_denormals = true;  // Residuals may be tiny.
  const Value inverse = refine_inverse(y, estimate);
  Value quotient = x * inverse;
  if (a.bits() == 32) quotient = refine_quotient(x, y, inverse, quotient);
  const Value residual = fma(-y, quotient, x);
  emitter.keep_denormals = kept;
  return float_machine("v_div_fixup", {float_machine("v_div_fmas", {residual, inverse, quotient, scaled}), b, a});
}

// Divides the mantissas, then scales. That can round twice, which is harmless when both go the same way.
Value divide_directed(Value a, Value b) {
  const Value x = mantissa_of(a);
  const Value y = mantissa_of(b);
  const Value exponent = exponent_of(a) - exponent_of(b);
  Value inverse;
  Value quotient;
  Value residual;
  {
    const RoundingScope nearest(*a.emitter, Rounding::NearestEven);
    inverse = refine_inverse(y, estimate_inverse(y));
    quotient = refine_quotient(x, y, inverse, x * inverse);
    residual = fma(-y, quotient, x);
  }
  return ldexp(float_machine("v_div_fixup", {fma(residual, inverse, quotient), y, x}), exponent);
}

// f32 holds every quotient of halves with room to spare, so only the last conversion decides the rounding.
Value divide_halves(Value a, Value b) {
  const Value x = resize(a, kF32);
  const Value y = resize(b, kF32);
  Value quotient;
  {
    const RoundingScope nearest(*a.emitter, Rounding::NearestEven);
    const Value inverse = estimate_inverse(y);
    quotient = float_machine("v_div_fixup", {refine_quotient(x, y, inverse, x * inverse), y, x});
  }
  return resize(quotient, ir::kF16);
}

Value divide_approximately(Value a, Value b) {
  if (a.bits() == 64) {
    const Value inverse = refine_inverse(b, estimate_inverse(b));
    return refine_quotient(a, b, inverse, a * inverse);
  }
  const ir::Instr& divisor = b.instr();
  const Value inverse = divisor.op == Op::FSqrt && divisor.has(ir::Approximate)
                            ? float_machine("v_rsq", {b.emitter->value(divisor.operands[0])})
                            : estimate_inverse(b);
  return is_number(a, 1) ? inverse : is_number(a, -1) ? -inverse : a * inverse;
}

// v_rcp_f32 neither takes nor gives a denormal.
Value divide_relaxed(Value a, Value b) {
  if (!a.emitter->flushes_f32_denormals()) {
    const Value inverse = estimate_inverse(mantissa_of(b));
    if (is_number(a, 1)) return ldexp(inverse, -exponent_of(b));
    const Value exponent = exponent_of(a);
    return ldexp(mantissa_of(a) * inverse, exponent - exponent_of(b));
  }
  if (is_number(a, 1)) return estimate_inverse(b);
  const Value scale = select(fabs(b) > 0x1p96, Operand(0x1p-32).like(b), 1);
  return a * estimate_inverse(b * scale) * scale;
}

Value step(Value x, Operand ulps) { return bitcast(as_integer(x) + ulps, x.type()); }

// The estimate is within one ULP. A NaN among its neighbours, at zero or infinity, fails both tests.
Value nearest_root_f32(Value x) {
  const Value estimate = float_machine("v_sqrt", {x});
  const Value below = step(estimate, -1);
  const Value above = step(estimate, 1);
  const Value root = select(fma(-below, estimate, x) <= 0, below, estimate);
  return select(fma(-above, estimate, x) > 0, above, root);
}

// Goldschmidt's iteration, then two corrections from the residual. Gives NaN for zero and infinity.
Value nearest_root_f64(Value x) {
  const Value estimate = float_machine("v_rsq", {x});
  Value root = x * estimate;
  Value half_inverse = estimate * 0.5;
  const Value error = fma(-half_inverse, root, 0.5);
  root = fma(root, error, root);
  half_inverse = fma(half_inverse, error, half_inverse);
  for (int i = 0; i < 2; ++i) root = fma(fma(-root, root, x), half_inverse, root);
  return root;
}

// Moves the nearest root one step if it lies on the wrong side.
Value direct_root(Value x, Value root, Value rounding) {
  const Value residual = fma(-root, root, x);
  const Value up = rounding == static_cast<u32>(isa::Rounding::Up);
  const Value down = rounding >= static_cast<u32>(isa::Rounding::Down);
  const Value lowered = select(down & (residual < 0), step(root, -1), root);
  return select(up & (residual > 0), step(root, 1), lowered);
}

}  // namespace

Value divide_floats(Value a, Value b, u16 flags) {
  Emitter& emitter = *a.emitter;
  if (!is_directed(emitter) && (flags & ir::Approximate) != 0) return divide_approximately(a, b);
  if (a.bits() == 16) return divide_halves(a, b);
  if (is_directed(emitter)) return divide_directed(a, b);
  if (a.bits() == 32 && (flags & ir::Relaxed) != 0) return divide_relaxed(a, b);
  const Value nearest = divide_to_nearest(a, b);
  if (!is_dynamic(emitter)) return nearest;
  const Value directed = divide_directed(a, b);
  return select(rounding_field(a) == 0, nearest, directed);
}

Value square_root(Value x, u16 flags) {
  Emitter& emitter = *x.emitter;
  const bool nearest = is_nearest(emitter);
  if (x.bits() == 16 && nearest) return float_machine("v_sqrt", {x});
  if (x.bits() == 16) {
    // An inexact root of a half is never so close to a half that f32's nearest would be one.
    const Value root = [&] {
      const RoundingScope scope(emitter, Rounding::NearestEven);
      return nearest_root_f32(resize(x, kF32));
    }();
    return resize(root, ir::kF16);
  }
  const bool is_single = x.bits() == 32;
  const bool estimate_will_do = is_single && nearest && (flags & (ir::Approximate | ir::Relaxed)) != 0;
  if (estimate_will_do && ((flags & ir::Approximate) != 0 || emitter.flushes_f32_denormals())) {
    return float_machine("v_sqrt", {x});
  }

  // A small argument is scaled up, so that neither the estimate nor a residual meets a denormal.
  const Value rounding = nearest ? Value() : rounding_field(x);
  const RoundingScope scope(emitter, Rounding::NearestEven);
  const Value is_small = x < (is_single ? 0x1p-64 : 0x1p-767);
  const Value scaled =
      is_single ? select(is_small, x * 0x1p64, x) : ldexp(x, select(is_small, emitter.number(kI32, 256), 0));
  Value root = estimate_will_do ? float_machine("v_sqrt", {scaled})
               : is_single      ? nearest_root_f32(scaled)
                                : nearest_root_f64(scaled);
  if (rounding) root = direct_root(scaled, root, rounding);
  if (is_single) return select(is_small, root * 0x1p-32, root);
  root = ldexp(root, select(is_small, emitter.number(kI32, -128), 0));
  return select(is_in_class(scaled, NegativeZero | PositiveZero | PositiveInfinity), scaled, root);
}

}  // namespace lanewise::codegen::expression
