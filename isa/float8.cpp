#include "isa/float8.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace lanewise::isa {
namespace {

constexpr u32 kNan = 0x80;
constexpr u32 kLargest = 0x7F;

int fraction_bits(Float8 format) { return static_cast<int>(format); }
int bias(Float8 format) { return format == Float8::Fp8 ? 8 : 16; }

// `magnitude` is an f32's bits, without the sign.
u8 narrow(bool negative, u32 magnitude, Float8 format, bool nearest, bool saturates) {
  const int exponent = static_cast<int>(magnitude >> 23) - 127 + bias(format);
  const u32 significand = (magnitude & low_bits(23)) | 1 << 23;
  const int dropped = std::min(23 - fraction_bits(format) + std::max(1 - exponent, 0), 30);
  const u32 kept = significand >> dropped;
  const bool increment = nearest && (significand & low_bits(dropped)) + (kept & 1) > u64{1} << (dropped - 1);
  // The leading one, and any carry from rounding, add themselves to the exponent.
  const u32 code = (std::max(exponent - 1, 0) << fraction_bits(format)) + kept + increment;
  if (code > kLargest && !saturates) return kNan;
  return std::min(code, kLargest) | (negative && code != 0 ? 0x80 : 0);
}

}  // namespace

f32 float8_to_float(u8 bits, Float8 format) {
  if (bits == kNan) return std::numeric_limits<f32>::quiet_NaN();
  const int width = fraction_bits(format);
  const int exponent = static_cast<int>(bits & kLargest) >> width;
  const auto significand = static_cast<int>((bits & low_bits(width)) | (exponent != 0) << width);
  const f32 magnitude = std::ldexp(static_cast<f32>(significand), std::max(exponent, 1) - bias(format) - width);
  return bits > kNan ? -magnitude : magnitude;
}

u8 float_to_float8(f32 value, Float8 format, bool saturates) {
  if (std::isnan(value)) return kNan;
  return narrow(std::signbit(value), std::bit_cast<u32>(std::abs(value)), format, true, saturates);
}

u8 float_to_float8_stochastic(f32 value, u32 noise, Float8 format, bool saturates) {
  if (std::isnan(value)) return kNan;
  const u32 magnitude = std::bit_cast<u32>(std::abs(value)) + (noise >> (9 + fraction_bits(format)));
  return narrow(std::signbit(value), magnitude, format, false, saturates);
}

}  // namespace lanewise::isa
