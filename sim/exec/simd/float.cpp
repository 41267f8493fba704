// SIMD handlers for f32 and f64. They run only under the default rounding and denormal modes.
#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/simd/float.cpp"
#include <hwy/foreach_target.h>

#include "sim/exec/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::exec::HWY_NAMESPACE {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
namespace {

template <class V>
using Element = hn::TFromV<V>;
template <class V>
using Bits = std::conditional_t<std::is_same_v<V, F>, U, U64>;
template <class V>
using Limits = std::numeric_limits<Element<V>>;
template <class V>
constexpr int kFractionBits = Limits<V>::digits - 1;
template <class V>
constexpr int kBias = Limits<V>::max_exponent - 1;

// Hosts differ in the NaN that they give, and the statements always give this one.
template <class V>
HWY_INLINE V canonical(V value) {
  return hn::IfThenElse(hn::IsNaN(value), all<V>(Limits<V>::quiet_NaN()), value);
}

template <class V>
HWY_INLINE Flag is_zero(V value) {
  return value == all<V>(0);
}

template <class V>
HWY_INLINE Flag is_within(V value, Element<V> low, Element<V> high) {
  return (value >= all<V>(low)) & (value <= all<V>(high));
}

template <class V>
HWY_INLINE Flag is_normal(V value) {
  return is_within(hn::Abs(value), Limits<V>::min(), Limits<V>::max());
}

template <class V>
HWY_INLINE Bits<V> biased_exponent(V value) {
  return hn::ShiftRight<kFractionBits<V>>(as<Bits<V>>(hn::Abs(value)));
}

HWY_INLINE F flush(F value) { return select(hn::Abs(value) < all<F>(Limits<F>::min()), value & all<F>(-0.0F), value); }

// Equal values can differ in the sign of zero. NaNs are for the statement.
template <class V>
HWY_INLINE V minimum(V a, V b) {
  return select(a == b, a | b, hn::Min(a, b));
}

template <class V>
HWY_INLINE V maximum(V a, V b) {
  return select(a == b, a & b, hn::Max(a, b));
}

template <class V, class... Inputs>
HWY_INLINE Partial<V> unless_nan(V result, Inputs... inputs) {
  return {result, (... | Flag(hn::IsNaN(inputs)))};
}

template <class V>
HWY_INLINE V fraction(V value) {
  return canonical(hn::Min(all<V>(1 - Limits<V>::epsilon() / 2), value - hn::Floor(value)));
}

// The bit of v_cmp_class's mask that describes the value.
template <class V>
HWY_INLINE Bits<V> class_bit(V value) {
  using B = Bits<V>;
  const V size = hn::Abs(value);
  const auto count = [](Flag flag) HWY_ATTR { return as<B>(flag.bits) & all<B>(1); };
  const B rank =
      count(size > all<V>(0)) + count(size >= all<V>(Limits<V>::min())) + count(size > all<V>(Limits<V>::max()));
  const B number = select(as<B>(size) == as<B>(value), all<B>(6) + rank, all<B>(5) - rank);
  const B quiet = hn::ShiftRight<kFractionBits<V> - 1>(as<B>(value)) & all<B>(1);
  return all<B>(1) << select(hn::IsNaN(value), quiet, number);
}

// A division of two such values needs no scaling and has no special result.
template <class V>
HWY_INLINE Flag is_moderate(V value) {
  if constexpr (std::is_same_v<V, F>) {
    return is_within(hn::Abs(value), 0x1p-47F, 0x1p47F);
  } else {
    return is_within(hn::Abs(value), 0x1p-383, 0x1p383);
  }
}

template <class V>
HWY_INLINE Partial<WithFlag<V>> division_scale(V value, V denominator, V numerator) {
  const V result = select(is_zero(numerator), all<V>(Limits<V>::quiet_NaN()), canonical(value));
  return {{result, Flag()}, !(is_zero(numerator) | (is_moderate(denominator) & is_moderate(numerator)))};
}

template <class V>
HWY_INLINE Partial<V> division_fixup(V quotient, V denominator, V numerator) {
  const V size = select(is_zero(numerator), all<V>(0), hn::Abs(quotient));
  const Flag ordinary = is_zero(numerator) | (is_moderate(numerator) & is_normal(quotient));
  return {hn::CopySignToAbs(size, denominator ^ numerator), !(is_moderate(denominator) & ordinary)};
}

template <class V>
HWY_INLINE Partial<V> frexp_mantissa(V value) {
  const V mantissa = hn::AndNot(all<V>(Limits<V>::infinity()), value) | all<V>(0.5);
  return {select(is_zero(value), value, mantissa), !(is_zero(value) | is_normal(value))};
}

template <class Result, class V>
HWY_INLINE Partial<Result> frexp_exponent(V value) {
  const Bits<V> exponent = biased_exponent(value) - all<Bits<V>>(kBias<V> - 1);
  return {{select(is_zero(value), all<Bits<V>>(0), exponent)}, !(is_zero(value) | is_normal(value))};
}

// Adding this to a whole number puts it in the low bits, in two's complement.
constexpr f64 kIntegerShift = 0x1.8p52;

HWY_INLINE F64 from_u32(U64 value) {
  return as<F64>(value | as<U64>(all<F64>(kIntegerShift))) - all<F64>(kIntegerShift);
}
HWY_INLINE F64 from_i32(U64 value) { return from_u32(value ^ all<U64>(0x8000'0000)) - all<F64>(0x1p31); }

HWY_INLINE Low to_integer(F64 value, f64 lowest, f64 highest) {
  const F64 limited = hn::Min(hn::Max(value, all<F64>(lowest)), all<F64>(highest));
  return {as<U64>(hn::IfThenZeroElse(hn::IsNaN(value), hn::Trunc(limited)) + all<F64>(kIntegerShift))};
}

// Highway's conversion saturates.
HWY_INLINE I to_i32(F value) { return hn::ConvertTo(di, hn::IfThenZeroElse(hn::IsNaN(value), value)); }

HWY_INLINE U to_u32(F value) {
  const Flag large = value >= all<F>(0x1p31F);
  const F rest = select(large, value - all<F>(0x1p31F), hn::IfThenElseZero(value > all<F>(0), value));
  return as<U>(hn::ConvertTo(di, rest)) | (large.bits & all<U>(0x8000'0000));
}

HWY_INLINE F to_f32(U value) { return hn::ConvertTo(df, as<I>(value)); }

constexpr hn::Half<hn::ScalableTag<f32>> df_half;
constexpr hn::Half<hn::ScalableTag<u32>> du_half;

HWY_INLINE F64 lower_f64(F value) { return hn::PromoteTo(df64, hn::LowerHalf(df_half, value)); }
HWY_INLINE F64 upper_f64(F value) { return hn::PromoteTo(df64, hn::UpperHalf(df_half, value)); }
HWY_INLINE F narrow(F64 lower, F64 upper) {
  return hn::Combine(df, hn::DemoteTo(df_half, upper), hn::DemoteTo(df_half, lower));
}

// 2^whole, for a whole number within f64's exponents.
HWY_INLINE F64 power_of_two(F64 whole) {
  return as<F64>(hn::ShiftLeft<52>(as<U64>(whole + all<F64>(kIntegerShift + kBias<F64>))));
}

HWY_INLINE F scale(F value, I exponent) {
  const F limited = hn::ConvertTo(df, hn::Min(hn::Max(exponent, all<I>(-300)), all<I>(300)));
  return canonical(
      narrow(lower_f64(value) * power_of_two(lower_f64(limited)), upper_f64(value) * power_of_two(upper_f64(limited))));
}

// Coefficients run from the highest power down.
template <class... Rest>
HWY_INLINE F64 polynomial(F64 x, f64 first, Rest... rest) {
  F64 sum = all<F64>(first);
  ((sum = hn::MulAdd(sum, x, all<F64>(rest))), ...);
  return sum;
}

HWY_INLINE F64 approximate_exp2(F64 x) {
  const F64 whole = hn::Round(x);
  const F64 series = polynomial((x - whole) * all<F64>(std::numbers::ln2), 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
                                1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1.0, 1.0);
  return series * power_of_two(whole);
}

HWY_INLINE F64 approximate_log2(F64 x) {
  const F64 exponent = from_u32(biased_exponent(x * all<F64>(std::numbers::sqrt2))) - all<F64>(kBias<F64>);
  const F64 mantissa = x * power_of_two(hn::Neg(exponent));
  const F64 ratio = (mantissa - all<F64>(1)) / (mantissa + all<F64>(1));
  const F64 series = polynomial(ratio * ratio, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1.0);
  return hn::MulAdd(ratio * series, all<F64>(2 * std::numbers::log2e), exponent);
}

// For at most a quarter of a turn.
HWY_INLINE F64 small_sine(F64 turns) {
  const F64 angle = turns * all<F64>(2 * std::numbers::pi);
  return angle * polynomial(hn::Neg(angle * angle), 1.0 / 355687428096000, 1.0 / 1307674368000, 1.0 / 6227020800,
                            1.0 / 39916800, 1.0 / 362880, 1.0 / 5040, 1.0 / 120, 1.0 / 6, 1.0);
}

HWY_INLINE F64 approximate_sine(F64 turns) {
  const F64 part = turns - hn::Round(turns);
  return small_sine(hn::CopySignToAbs(hn::Min(hn::Abs(part), all<F64>(0.5) - hn::Abs(part)), part));
}

HWY_INLINE F64 approximate_cosine(F64 turns) { return small_sine(all<F64>(0.25) - hn::Abs(turns - hn::Round(turns))); }

// The statement rounds a very close f64 result. A cheaper one within 2^-40 of it rounds the same way, unless it lies
// that near to a boundary; those few lanes go to the statement.
template <F64 (*kApproximate)(F64)>
HWY_INLINE Partial<F> round_approximation(F x) {
  const F64 lower = kApproximate(lower_f64(x));
  const F64 upper = kApproximate(upper_f64(x));
  const F smaller = narrow(lower * all<F64>(1 - 0x1p-40), upper * all<F64>(1 - 0x1p-40));
  const F larger = narrow(lower * all<F64>(1 + 0x1p-40), upper * all<F64>(1 + 0x1p-40));
  return {smaller, !Flag(smaller == larger)};
}

HWY_INLINE Partial<F> exp2(F x) {
  const Partial<F> rounded = round_approximation<approximate_exp2>(hn::Min(hn::Max(x, all<F>(-200)), all<F>(200)));
  return {flush(rounded.result), rounded.hard | hn::IsNaN(x)};
}

HWY_INLINE Partial<F> log2(F x) {
  const Partial<F> rounded = round_approximation<approximate_log2>(x);
  return {rounded.result, rounded.hard | !is_within(x, Limits<F>::min(), Limits<F>::max())};
}

// The sign of a zero is for the statement.
template <F64 (*kApproximate)(F64)>
HWY_INLINE Partial<F> periodic(F x) {
  const Partial<F> rounded = round_approximation<kApproximate>(x);
  return {rounded.result, rounded.hard | is_zero(rounded.result)};
}

// clang-format off
template <class V>
void add_arithmetic(Handlers& h, const std::string& type) {
  h.add("v_add" + type, each_lane([](V a, V b) HWY_ATTR { return canonical(a + b); }));
  h.add("v_mul" + type, each_lane([](V a, V b) HWY_ATTR { return canonical(a * b); }));
  const Handler fused = each_lane([](V a, V b, V c) HWY_ATTR { return canonical(hn::MulAdd(a, b, c)); });
  h.add("v_fma" + type, fused);
  h.add("v_fmac" + type, fused);
  if (std::is_same_v<V, F>) h.add("v_fmamk_f32", fused);
  if (std::is_same_v<V, F>) h.add("v_fmaak_f32", fused);
  h.add("v_min" + type, each_lane([](V a, V b) HWY_ATTR { return unless_nan(minimum(a, b), a, b); }));
  h.add("v_max" + type, each_lane([](V a, V b) HWY_ATTR { return unless_nan(maximum(a, b), a, b); }));

  h.add("v_floor" + type, each_lane([](V a) HWY_ATTR { return canonical(hn::Floor(a)); }));
  h.add("v_ceil" + type, each_lane([](V a) HWY_ATTR { return canonical(hn::Ceil(a)); }));
  h.add("v_trunc" + type, each_lane([](V a) HWY_ATTR { return canonical(hn::Trunc(a)); }));
  h.add("v_rndne" + type, each_lane([](V a) HWY_ATTR { return canonical(hn::Round(a)); }));
  h.add("v_fract" + type, each_lane([](V a) HWY_ATTR { return Partial<V>{fraction(a), !Flag(hn::IsFinite(a))}; }));
  h.add("v_frexp_mant" + type, each_lane([](V a) HWY_ATTR { return frexp_mantissa(a); }));

  h.add("v_div_scale" + type, each_lane([](V a, V d, V n) HWY_ATTR { return division_scale(a, d, n); }));
  h.add("v_div_fmas" + type, each_lane([](V a, V b, V c, Flag rescale) HWY_ATTR { return Partial<V>{canonical(hn::MulAdd(a, b, c)), rescale}; }));
  h.add("v_div_fixup" + type, each_lane([](V q, V d, V n) HWY_ATTR { return division_fixup(q, d, n); }));
}

template <class V>
void add_compares(Handlers& h, const std::string& type) {
  const auto add = [&](const std::string& relation, const std::string& opposite, Handler handler, u8 variant) {
    h.add("v_cmp_" + relation + type, handler, variant);
    h.add("v_cmp_" + opposite + type, handler, variant | Inverted);
  };
  const Handler less = each_lane([](V a, V b) HWY_ATTR -> Flag { return a < b; });
  const Handler at_most = each_lane([](V a, V b) HWY_ATTR -> Flag { return a <= b; });
  add("lt", "nlt", less, Plain);
  add("gt", "ngt", less, Swapped);
  add("le", "nle", at_most, Plain);
  add("ge", "nge", at_most, Swapped);
  add("eq", "neq", each_lane([](V a, V b) HWY_ATTR -> Flag { return a == b; }), Plain);
  add("lg", "nlg", each_lane([](V a, V b) HWY_ATTR { return (a < b) | (a > b); }), Plain);
  add("u", "o", each_lane([](V a, V b) HWY_ATTR { return hn::IsNaN(a) | hn::IsNaN(b); }), Plain);
  h.add("v_cmp_class" + type, each_lane([](V a, Bits<V> classes) HWY_ATTR -> Flag { return hn::TestBit(classes, class_bit(a)); }));
}

void add_f32(Handlers& h) {
  const Handler subtract = each_lane([](F a, F b) HWY_ATTR { return canonical(a - b); });
  h.add("v_sub_f32", subtract);
  h.add("v_subrev_f32", subtract, Swapped);
  h.add("v_min3_f32", each_lane([](F a, F b, F c) HWY_ATTR { return unless_nan(minimum(minimum(a, b), c), a, b, c); }));
  h.add("v_max3_f32", each_lane([](F a, F b, F c) HWY_ATTR { return unless_nan(maximum(maximum(a, b), c), a, b, c); }));
  h.add("v_med3_f32", each_lane([](F a, F b, F c) HWY_ATTR { return unless_nan(maximum(minimum(a, b), minimum(maximum(a, b), c)), a, b, c); }));
  h.add("v_ldexp_f32", each_lane([](F a, I exponent) HWY_ATTR { return scale(a, exponent); }));
  h.add("v_frexp_exp_i32_f32", each_lane([](F a) HWY_ATTR { return frexp_exponent<U>(a); }));

  h.add("v_pk_add_f32", each_half([](F a, F b) HWY_ATTR { return canonical(a + b); }));
  h.add("v_pk_mul_f32", each_half([](F a, F b) HWY_ATTR { return canonical(a * b); }));
  h.add("v_pk_fma_f32", each_half([](F a, F b, F c) HWY_ATTR { return canonical(hn::MulAdd(a, b, c)); }));

  // A quotient or a root rounds to the same f32 directly as it does by way of f64.
  const Handler reciprocal = each_lane([](F a) HWY_ATTR { return canonical(flush(all<F>(1) / flush(a))); });
  h.add("v_rcp_f32", reciprocal);
  h.add("v_rcp_iflag_f32", reciprocal);
  h.add("v_sqrt_f32", each_lane([](F a) HWY_ATTR { return canonical(hn::Sqrt(flush(a))); }));
  h.add("v_rsq_f32", each_lane([](F a) HWY_ATTR {
    return canonical(narrow(all<F64>(1) / hn::Sqrt(lower_f64(flush(a))), all<F64>(1) / hn::Sqrt(upper_f64(flush(a)))));
  }));
  h.add("v_exp_f32", each_lane([](F a) HWY_ATTR { return exp2(a); }));
  h.add("v_log_f32", each_lane([](F a) HWY_ATTR { return log2(a); }));
  h.add("v_sin_f32", each_lane([](F a) HWY_ATTR { return periodic<approximate_sine>(a); }));
  h.add("v_cos_f32", each_lane([](F a) HWY_ATTR { return periodic<approximate_cosine>(a); }));
}

void add_f64(Handlers& h) {
  h.add("v_rcp_f64", each_lane([](F64 a) HWY_ATTR { return canonical(all<F64>(1) / a); }));
  h.add("v_sqrt_f64", each_lane([](F64 a) HWY_ATTR { return canonical(hn::Sqrt(a)); }));
  h.add("v_rsq_f64", each_lane([](F64 a) HWY_ATTR { return canonical(all<F64>(1) / hn::Sqrt(a)); }));
  h.add("v_frexp_exp_i32_f64", each_lane([](F64 a) HWY_ATTR { return frexp_exponent<Low>(a); }));
  h.add("v_ldexp_f64", each_lane([](F64 a, U64 bits) HWY_ATTR {
    const F64 exponent = from_i32(bits);
    return Partial<F64>{canonical(a * power_of_two(exponent)), !is_within(exponent, 1 - kBias<F64>, kBias<F64>)};
  }));
}

template <int kByte>
Handler byte_to_f32() {
  return each_lane([](U a) HWY_ATTR { return to_f32(hn::ShiftRight<8 * kByte>(a) & all<U>(0xFF)); });
}

void add_conversions(Handlers& h) {
  h.add("v_cvt_f32_i32", each_lane([](U a) HWY_ATTR { return to_f32(a); }));
  h.add("v_cvt_f32_u32", each_lane([](U a) HWY_ATTR { return hn::MulAdd(to_f32(hn::ShiftRight<16>(a)), all<F>(65536), to_f32(a & all<U>(0xFFFF))); }));
  h.add("v_cvt_i32_f32", each_lane([](F a) HWY_ATTR { return to_i32(a); }));
  h.add("v_cvt_u32_f32", each_lane([](F a) HWY_ATTR { return to_u32(a); }));
  h.add("v_cvt_flr_i32_f32", each_lane([](F a) HWY_ATTR { return to_i32(hn::Floor(a)); }));
  h.add("v_cvt_f32_ubyte0", byte_to_f32<0>());
  h.add("v_cvt_f32_ubyte1", byte_to_f32<1>());
  h.add("v_cvt_f32_ubyte2", byte_to_f32<2>());
  h.add("v_cvt_f32_ubyte3", byte_to_f32<3>());

  h.add("v_cvt_f64_i32", each_lane([](U64 a) HWY_ATTR { return from_i32(a); }));
  h.add("v_cvt_f64_u32", each_lane([](U64 a) HWY_ATTR { return from_u32(a); }));
  h.add("v_cvt_i32_f64", each_lane([](F64 a) HWY_ATTR { return to_integer(a, -0x1p31, 0x1p31 - 1); }));
  h.add("v_cvt_u32_f64", each_lane([](F64 a) HWY_ATTR { return to_integer(a, 0, 0x1p32 - 1); }));
  h.add("v_cvt_f64_f32", each_lane([](U64 a) HWY_ATTR { return canonical(hn::PromoteTo(df64, hn::BitCast(df_half, hn::TruncateTo(du_half, a)))); }));
  h.add("v_cvt_f32_f64", each_lane([](F64 a) HWY_ATTR { return Low{hn::PromoteTo(du64, hn::BitCast(du_half, hn::DemoteTo(df_half, canonical(a))))}; }));
}
// clang-format on

}  // namespace

void add_float(Handlers& handlers) {
  add_arithmetic<F>(handlers, "_f32");
  add_arithmetic<F64>(handlers, "_f64");
  add_compares<F>(handlers, "_f32");
  add_compares<F64>(handlers, "_f64");
  add_f32(handlers);
  add_f64(handlers);
  add_conversions(handlers);
}
#else
void add_float(Handlers& /*handlers*/) {}
#endif
}  // namespace lanewise::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::exec {

HWY_EXPORT(add_float);

void add_float_handlers(Handlers& handlers) { HWY_DYNAMIC_DISPATCH(add_float)(handlers); }

}  // namespace lanewise::exec
#endif
