// The value types that statements compute with, and their bit patterns.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "isa/half.h"
#include "isa/types.h"

namespace lanewise::isa::table {

// Arithmetic on these happens in f64, which is wide enough that narrowing the result rounds as if only once.
struct Half {
  Half() = default;
  Half(f64 value);  // Under the host's rounding mode.
  operator f64() const { return half_to_double(bits); }

  u16 bits;
};

template <class T>
struct Pair {
  T low;
  T high;
};

template <class T>
concept Real = std::is_floating_point_v<T> || std::is_same_v<T, Half>;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>;

template <class T>
constexpr u32 kWidth = 8 * sizeof(T);

template <class T>
T from_bits(u64 bits) {
  return std::bit_cast<T>(static_cast<Bits<T>>(bits));
}

template <class T>
u64 to_bits(T value) {
  return std::bit_cast<Bits<T>>(value);
}

// The layout of f16, f32 or f64, for code that works on bit patterns.
struct FloatFormat {
  constexpr explicit FloatFormat(u32 bits) : sign(u64{1} << (bits - 1)), min_normal(u64{1} << fraction_bits(bits)) {}

  static constexpr u32 fraction_bits(u32 bits) { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }
  constexpr u64 infinity() const { return sign - min_normal; }
  constexpr u64 quiet_nan() const { return infinity() | min_normal >> 1; }
  constexpr u64 one() const { return (sign >> 1) - min_normal; }
  constexpr u64 magnitude(u64 bits) const { return bits & (sign - 1); }
  constexpr bool is_nan(u64 bits) const { return magnitude(bits) > infinity(); }
  constexpr bool is_signalling(u64 bits) const { return is_nan(bits) && magnitude(bits) < quiet_nan(); }
  constexpr u64 flush(u64 bits) const { return magnitude(bits) < min_normal ? bits & sign : bits; }

  u64 sign;
  u64 min_normal;
};

template <Real T>
constexpr FloatFormat kFormat{kWidth<T>};

// The bits of an arithmetic result, in which all NaNs are alike.
template <class T>
u64 result_bits(T value) {
  if constexpr (Real<T>) {
    if (kFormat<T>.is_nan(to_bits(value))) return kFormat<T>.quiet_nan();
  }
  return to_bits(value);
}

template <Real T>
T flush(T value) {
  return from_bits<T>(kFormat<T>.flush(to_bits(value)));
}

}  // namespace lanewise::isa::table
