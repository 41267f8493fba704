#include "isa/table/float_math.h"

#include <algorithm>
#include <array>
#include <cfenv>
#include <numbers>

#include "isa/semantics.h"

namespace lanewise::isa::table {
namespace {

constexpr f64 kInfinity = std::numeric_limits<f64>::infinity();
constexpr f64 kNan = std::numeric_limits<f64>::quiet_NaN();

// Taylor coefficients. Host libraries disagree in the last bit, so we sum the series ourselves.
constexpr auto kInverseFactorials = [] {
  std::array<f64, 18> values = {1};
  for (size_t n = 1; n < values.size(); ++n) values[n] = values[n - 1] / static_cast<f64>(n);
  return values;
}();

// The sum of x^k / (first + stride * k)!
f64 factorial_series(f64 x, int first, int stride, int terms) {
  f64 sum = 0;
  for (int k = terms - 1; k >= 0; --k) sum = sum * x + kInverseFactorials[first + stride * k];
  return sum;
}

f64 shifted_sine(f64 turns, int extra_quarters) {
  if (!std::isfinite(turns)) return kNan;
  const f64 quarters = 4 * (turns - std::trunc(turns));
  const f64 whole = std::round(quarters);
  const f64 angle = (quarters - whole) * (std::numbers::pi / 2);
  const int quadrant = (static_cast<int>(whole) + extra_quarters) & 3;
  const f64 value =
      quadrant % 2 == 0 ? angle * factorial_series(-angle * angle, 1, 2, 9) : factorial_series(-angle * angle, 0, 2, 9);
  return quadrant < 2 ? value : 0 - value;
}

template <class T>
int biased_exponent(T value) {
  return static_cast<int>(kFormat<T>.magnitude(to_bits(value)) >> FloatFormat::fraction_bits(kWidth<T>));
}

template <class T>
constexpr int kDivisionScale = sizeof(T) == 4 ? 64 : 128;

template <class T>
bool quotient_is_below_normal(T numerator, T denominator) {
  int numerator_exponent = 0;
  int denominator_exponent = 0;
  const T top = std::abs(std::frexp(numerator, &numerator_exponent));
  const T bottom = std::abs(std::frexp(denominator, &denominator_exponent));
  const int exponent = numerator_exponent - denominator_exponent + (top < bottom ? 0 : 1);
  return exponent < std::numeric_limits<T>::min_exponent;
}

// A value that rounds like a * b + c at any precision below T's.
template <class T>
long double sticky_fma(T a, T b, T c) {
  HostRounding rounding;
  rounding.set(Rounding::Down);
  const long double below = std::fma(a, b, c);
  rounding.set(Rounding::Up);
  const long double above = std::fma(a, b, c);
  return (below + above) / 2;
}

}  // namespace

Half::Half(f64 value) {
  const int host = std::fegetround();
  bits = double_to_half(value, host == FE_TONEAREST  ? Rounding::NearestEven
                               : host == FE_UPWARD   ? Rounding::Up
                               : host == FE_DOWNWARD ? Rounding::Down
                                                     : Rounding::TowardZero);
}

f64 power_of_two(f64 x) {
  if (std::isnan(x)) return x;
  if (std::abs(x) > 1000) return x > 0 ? kInfinity : 0;
  const f64 whole = std::floor(x + 0.5);
  const f64 scale = from_bits<f64>(static_cast<u64>(static_cast<int>(whole) + 1023) << 52);
  return scale * factorial_series((x - whole) * std::numbers::ln2, 0, 1, 13);
}

f64 binary_logarithm(f64 x) {
  if (x == 0) return -kInfinity;
  if (!(x > 0)) return kNan;
  if (std::isinf(x)) return x;
  int exponent = 0;
  f64 mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // ln m = 2 atanh((m - 1) / (m + 1))
  constexpr std::array<f64, 10> kInverseOdds = {1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                                1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1.0};
  const f64 ratio = (mantissa - 1) / (mantissa + 1);
  f64 sum = 0;
  for (const f64 coefficient : kInverseOdds) sum = sum * (ratio * ratio) + coefficient;
  return exponent + 2 * std::numbers::log2e * ratio * sum;
}

f64 sine_of_turns(f64 x) { return x == 0 ? x : shifted_sine(x, 0); }
f64 cosine_of_turns(f64 x) { return shifted_sine(x, 1); }

f64 round_to_even(f64 x) {
  const bool tie = std::abs(x - std::trunc(x)) == 0.5;
  return tie ? 2 * std::round(x / 2) : std::round(x);
}

f64 frexp_mantissa(f64 x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

i32 frexp_exponent(f64 x) {
  int exponent = 0;
  std::frexp(x, &exponent);
  return std::isfinite(x) ? exponent : 0;
}

f64 two_over_pi_segment(f64 x, u32 segment) {
  // The first 1201 bits after the point.
  static constexpr std::array<u64, 19> kBits = {
      0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0,
      0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
      0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
      0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B0000};
  const auto word = [](size_t index) { return index < kBits.size() ? kBits[index] : 0; };

  const int exponent = biased_exponent(x);
  const int skipped = static_cast<int>(segment & 31) * 53 + std::max(exponent - 1077, 0);
  const int within = skipped % 64;
  const u64 window = word(skipped / 64) << within | word(skipped / 64 + 1) >> 1 >> (63 - within);
  const int scale = -53 - skipped + (exponent >= 1968 ? 128 : 0);
  // Bits below the smallest denormal are dropped, not rounded.
  const u64 digits = window >> 11 & ~low_bits(std::max(-1074 - scale, 0));
  return std::ldexp(static_cast<f64>(static_cast<i64>(digits)), scale);
}

u32 float_class(u64 bits, FloatFormat format) {
  if (format.is_nan(bits)) return format.is_signalling(bits) ? 0 : 1;
  const u64 magnitude = format.magnitude(bits);
  const u32 rank = magnitude == 0 ? 0 : magnitude < format.min_normal ? 1 : magnitude < format.infinity() ? 2 : 3;
  return (bits & format.sign) != 0 ? 5 - rank : 6 + rank;
}

// Where both the reciprocal and the quotient are denormal, the manual scales the denominator up. That would overflow,
// so it goes down here.
template <class T>
T div_scale(T value, T denominator, T numerator, bool& rescale) {
  constexpr int kScale = kDivisionScale<T>;
  constexpr int kHugeQuotient = sizeof(T) == 4 ? 96 : 768;
  constexpr int kTinyNumerator = sizeof(T) == 4 ? 23 : 53;
  rescale = false;
  if (numerator == 0 || denominator == 0) return std::numeric_limits<T>::quiet_NaN();
  if (!std::isfinite(numerator) || !std::isfinite(denominator)) return value;

  if (biased_exponent(numerator) - biased_exponent(denominator) >= kHugeQuotient) {
    rescale = true;
    return value == denominator ? std::ldexp(value, kScale) : value;
  }
  if (biased_exponent(denominator) == 0) return std::ldexp(value, kScale);
  rescale = quotient_is_below_normal(numerator, denominator);
  if (quotient_is_below_normal(T{1}, denominator)) {
    return !rescale || value == denominator ? std::ldexp(value, -kScale) : value;
  }
  if (rescale) return value == numerator ? std::ldexp(value, kScale) : value;
  return biased_exponent(numerator) <= kTinyNumerator ? std::ldexp(value, kScale) : value;
}

template <class T>
T div_fmas(T a, T b, T quotient, bool rescale) {
  const T sum = std::fma(a, b, quotient);
  if (!rescale || sum == 0) return sum;
  if (std::abs(quotient) >= 1) return std::ldexp(sum, kDivisionScale<T>);
  const bool stays_normal = biased_exponent(sum) > kDivisionScale<T>;
  if (stays_normal) return std::ldexp(sum, -kDivisionScale<T>);
  return static_cast<T>(std::ldexp(sticky_fma(a, b, quotient), -kDivisionScale<T>));
}

template <class T>
T div_fixup(T quotient, T denominator, T numerator) {
  constexpr FloatFormat kLayout = kFormat<T>;
  const u64 sign = (to_bits(denominator) ^ to_bits(numerator)) & kLayout.sign;
  const u64 top = kLayout.magnitude(to_bits(numerator));
  const u64 bottom = kLayout.magnitude(to_bits(denominator));
  const u64 infinity = kLayout.infinity();
  if (top > infinity || bottom > infinity || (top == bottom && (top == 0 || top == infinity))) return T(kNan);
  if (bottom == 0 || top == infinity) return from_bits<T>(sign | infinity);
  if (top == 0 || bottom == infinity) return from_bits<T>(sign);

  if constexpr (!std::is_same_v<T, Half>) {
    // Underflow and overflow follow the rounding mode, so let the host produce them.
    const auto signed_square = [&](T value) { return from_bits<T>(sign | to_bits(value)) * value; };
    constexpr int kUnderflow = sizeof(T) == 4 ? -150 : -1075;
    const int exponent = biased_exponent(numerator) - biased_exponent(denominator);
    if (exponent < kUnderflow) return signed_square(std::numeric_limits<T>::min());
    if (!std::isfinite(quotient)) return signed_square(std::numeric_limits<T>::max());
  }
  return from_bits<T>(sign | std::min(kLayout.magnitude(to_bits(quotient)), infinity));
}

template f32 div_scale(f32, f32, f32, bool&);
template f64 div_scale(f64, f64, f64, bool&);
template f32 div_fmas(f32, f32, f32, bool);
template f64 div_fmas(f64, f64, f64, bool);
template Half div_fixup(Half, Half, Half);
template f32 div_fixup(f32, f32, f32);
template f64 div_fixup(f64, f64, f64);

CubeFace cube_face(f32 x, f32 y, f32 z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) {
    return z < 0 ? CubeFace{5, -x, -y, 2 * z} : CubeFace{4, x, -y, 2 * z};
  }
  if (std::abs(y) >= std::abs(x)) return y < 0 ? CubeFace{3, x, -z, 2 * y} : CubeFace{2, x, z, 2 * y};
  return x < 0 ? CubeFace{1, z, -y, 2 * x} : CubeFace{0, -z, -y, 2 * x};
}

u64 float_min_max(u64 a, u64 b, bool want_max, FloatFormat format, u32 mode) {
  if ((mode & kModeIeee) != 0 && (format.is_signalling(a) || format.is_signalling(b))) return format.quiet_nan();
  if (format.is_nan(b)) return a;
  if (format.is_nan(a)) return b;
  const auto order = [&](u64 bits) {
    const auto magnitude = static_cast<i64>(format.magnitude(bits));
    return (bits & format.sign) != 0 ? -magnitude - 1 : magnitude;
  };
  return (order(a) < order(b)) == want_max ? b : a;
}

}  // namespace lanewise::isa::table
