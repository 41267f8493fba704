// Value types. A pointer is an integer: 32 bits for LDS and private memory, otherwise 64.
#pragma once

#include "isa/types.h"

namespace lanewise::codegen::ir {

struct Type {
  enum class Kind : u8 { Void, Int, Float };

  Kind kind = Kind::Void;
  u8 element_bits = 0;  // Int: 1, 8, 16, 32 or 64. Float: 16, 32 or 64.
  u8 elements = 1;      // There are no vectors of i1.

  constexpr bool is_void() const { return kind == Kind::Void; }
  constexpr bool is_int() const { return kind == Kind::Int; }
  constexpr bool is_float() const { return kind == Kind::Float; }
  constexpr bool is_bool() const { return element_bits == 1; }
  constexpr bool is_vector() const { return elements > 1; }
  constexpr u32 bits() const { return u32{element_bits} * elements; }
  constexpr u32 bytes() const { return ceil_div(bits(), 8); }
  constexpr u32 dwords() const { return ceil_div(bits(), 32); }
  constexpr Type element() const { return {kind, element_bits}; }
  constexpr Type vector(u32 count) const { return {kind, element_bits, static_cast<u8>(count)}; }
  constexpr bool operator==(const Type&) const = default;
};

constexpr Type int_type(u32 bits) { return {Type::Kind::Int, static_cast<u8>(bits)}; }
constexpr Type float_type(u32 bits) { return {Type::Kind::Float, static_cast<u8>(bits)}; }

inline constexpr Type kVoid;
inline constexpr Type kBool = int_type(1);
inline constexpr Type kI8 = int_type(8);
inline constexpr Type kI16 = int_type(16);
inline constexpr Type kI32 = int_type(32);
inline constexpr Type kI64 = int_type(64);
inline constexpr Type kF16 = float_type(16);
inline constexpr Type kF32 = float_type(32);
inline constexpr Type kF64 = float_type(64);

}  // namespace lanewise::codegen::ir
