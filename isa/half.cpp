#include "isa/half.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace lanewise::isa {
namespace {

constexpr u16 kSign = 0x8000;
constexpr u16 kInfinity = 0x7C00;
constexpr u16 kQuietNan = 0x7E00;

}  // namespace

f64 half_to_double(u16 bits) {
  const u32 exponent = bits >> 10 & 31;
  const u32 fraction = bits & 0x3FF;
  f64 magnitude = 0;
  if (exponent == 31) {
    magnitude = fraction != 0 ? std::numeric_limits<f64>::quiet_NaN() : std::numeric_limits<f64>::infinity();
  } else if (exponent == 0) {
    magnitude = static_cast<i32>(fraction) * 0x1p-24;
  } else {
    magnitude = std::bit_cast<f64>(u64{exponent - 15 + 1023} << 52 | u64{fraction} << 42);
  }
  return (bits & kSign) != 0 ? -magnitude : magnitude;
}

u16 double_to_half(f64 value, Rounding rounding) {
  if (std::isnan(value)) return kQuietNan;
  const u64 bits = std::bit_cast<u64>(value);
  const u16 sign = bits >> 48 & kSign;
  if (std::isinf(value)) return sign | kInfinity;
  if (value == 0) return sign;

  const bool nearest = rounding == Rounding::NearestEven;
  const bool outward = rounding == (sign != 0 ? Rounding::Down : Rounding::Up);
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
  if (exponent > 15) return sign | (nearest || outward ? kInfinity : kInfinity - 1);

  const u64 significand = (bits & low_bits(52)) | u64{1} << 52;
  const int dropped = std::min(42 + std::max(-14 - exponent, 0), 60);
  const u64 kept = significand >> dropped;
  const u64 rest = significand & low_bits(dropped);
  const bool increment = nearest ? rest + (kept & 1) > u64{1} << (dropped - 1) : outward && rest != 0;
  // The leading one, and any carry from rounding, add themselves to the exponent.
  return sign | ((std::max(exponent + 14, 0) << 10) + kept + increment);
}

}  // namespace lanewise::isa
