// Statements that several rows share, at whichever type each needs.
#pragma once

#include <algorithm>

#include "isa/table/float_math.h"
#include "isa/table/signature.h"

namespace lanewise::isa::table {

// Integers wrap, so they are computed unsigned.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, u64, std::conditional_t<std::is_same_v<T, f32>, f32, f64>>;

template <class T>
T saturate(i64 value) {
  return std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

template <class T>
T to_integer(f64 value) {
  if (std::isnan(value)) return 0;
  return static_cast<T>(std::clamp<f64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// Maps [-1, 1], or [0, 1] if T is unsigned, onto T's range.
template <class T>
T to_normalized(f64 value) {
  return to_integer<T>(round_to_even(std::clamp(value, -1.0, 1.0) * std::numeric_limits<T>::max()));
}

template <class T>
T minimum(T a, T b, Mode mode) {
  if constexpr (Real<T>) return from_bits<T>(float_min_max(to_bits(a), to_bits(b), false, kFormat<T>, mode.bits));
  return std::min(a, b);
}

template <class T>
T maximum(T a, T b, Mode mode) {
  if constexpr (Real<T>) return from_bits<T>(float_min_max(to_bits(a), to_bits(b), true, kFormat<T>, mode.bits));
  return std::max(a, b);
}

template <class T>
T multiply_add(T a, T b, T c) {
  if constexpr (std::is_floating_point_v<T>) return std::fma(a, b, c);
  return Wide<T>(a) * Wide<T>(b) + Wide<T>(c);
}

// v_mad_f16 and its kin round the product, and flush denormals whatever MODE holds.
inline constexpr auto kUnfusedMulAdd = [](Half a, Half b, Half c) {
  return flush(Half(flush(Half(flush(a) * flush(b))) + flush(c)));
};

template <class T>
T shift_left(T value, u32 count) {
  return static_cast<u64>(value) << (count % kWidth<T>);
}

template <class T>
T shift_right(T value, u32 count) {
  return value >> (count % kWidth<T>);
}

// Extends by T's signedness.
template <class T>
T extract_field(T value, u32 offset, u32 width) {
  if (width == 0) return 0;
  const T shifted = shift_right(value, offset);
  if (width >= kWidth<T>) return shifted;
  return std::is_signed_v<T> ? sign_extend(shifted, width) : shifted & low_bits(width);
}

inline i64 signed24(u32 value) { return sign_extend(value, 24); }
inline i64 unsigned24(u32 value) { return value & 0xFFFFFF; }

inline Flagged<u32> add_with_carry(u32 a, u32 b, bool carry) {
  const u64 sum = u64{a} + b + carry;
  return {static_cast<u32>(sum), sum >> 32 != 0};
}

inline Flagged<u32> subtract_with_borrow(u32 a, u32 b, bool borrow) { return {a - b - borrow, u64{b} + borrow > a}; }

inline Flagged<i32> with_overflow(i64 exact) { return {static_cast<i32>(exact), exact != static_cast<i32>(exact)}; }

// The sum of the products of two registers' elements.
template <u32 kBits, bool kSigned>
i64 dot_product(u64 a, u64 b) {
  const auto element = [](u64 bits) -> i64 { return kSigned ? sign_extend(bits, kBits) : bits & low_bits(kBits); };
  i64 sum = 0;
  for (u32 shift = 0; shift < 32; shift += kBits) sum += element(a >> shift) * element(b >> shift);
  return sum;
}

inline f32 dot_product(Pair<Half> a, Pair<Half> b, f32 sum) {
  return flush(static_cast<f32>(flush(a.low) * flush(b.low) + flush(a.high) * flush(b.high) + flush(sum)));
}

// Most scalar instructions set SCC when their result is not zero.
template <class T>
Flagged<T> nonzero(T value) {
  return {value, value != 0};
}

// clang-format off
template <class T> constexpr auto kMove = [](T a) { return a; };
template <class T> constexpr auto kAdd = [](T a, T b) -> T { return Wide<T>(a) + Wide<T>(b); };
template <class T> constexpr auto kSub = [](T a, T b) -> T { return Wide<T>(a) - Wide<T>(b); };
template <class T> constexpr auto kSubRev = [](T a, T b) -> T { return Wide<T>(b) - Wide<T>(a); };
template <class T> constexpr auto kMul = [](T a, T b) -> T { return Wide<T>(a) * Wide<T>(b); };
template <class T> constexpr auto kMulHigh = [](T a, T b) -> T { return Wide<T>(a) * Wide<T>(b) >> 32; };
template <class T> constexpr auto kMulAdd = [](T a, T b, T c) { return multiply_add(a, b, c); };
template <class T> constexpr auto kAccumulate = [](T a, T b, Old<T> c) { return multiply_add(a, b, c.value); };
template <class T> constexpr auto kMin = [](T a, T b, Mode mode) { return minimum(a, b, mode); };
template <class T> constexpr auto kMax = [](T a, T b, Mode mode) { return maximum(a, b, mode); };

template <class T> constexpr auto kAddClamped = [](T a, T b) { return saturate<T>(i64{a} + b); };
template <class T> constexpr auto kSubClamped = [](T a, T b) { return saturate<T>(i64{a} - b); };
template <class T> constexpr auto kSubRevClamped = [](T a, T b) { return saturate<T>(i64{b} - a); };
template <class T> constexpr auto kMulAddClamped = [](T a, T b, T c) { return saturate<T>(i64{a} * b + c); };

// The vector shifts take their count first.
template <class T> using Count = std::conditional_t<sizeof(T) == 2, u16, u32>;
template <class T> constexpr auto kShiftLeftRev = [](Count<T> count, T value) { return shift_left(value, count); };
template <class T> constexpr auto kShiftRightRev = [](Count<T> count, T value) { return shift_right(value, count); };

template <class T> constexpr auto kFieldMask = [](u32 width, u32 offset) {
  return shift_left<T>(low_bits(width % kWidth<T>), offset);
};
template <class T> constexpr auto kReverseBits = [](T a) -> T { return __builtin_bitreverse64(a) >> (64 - kWidth<T>); };
template <class T> constexpr auto kFindLowBit = [](T a) -> i32 { return a == 0 ? -1 : std::countr_zero(a); };
template <class T> constexpr auto kFindHighBit = [](T a) -> i32 { return a == 0 ? -1 : std::countl_zero(a); };
template <class T> constexpr auto kFindSignChange = [](T a) { return kFindHighBit<Bits<T>>(a < 0 ? ~a : a); };

template <class T> constexpr auto kLdexp = [](T a, std::conditional_t<sizeof(T) == 2, i16, i32> exponent) -> T {
  // f16 is scaled in f64, which must not overflow or underflow on its behalf.
  return std::ldexp(Wide<T>(a), sizeof(T) == 2 ? std::clamp<i32>(exponent, -100, 100) : exponent);
};
// clang-format on

}  // namespace lanewise::isa::table
