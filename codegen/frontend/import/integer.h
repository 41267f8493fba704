// Integers of any width in terms of our IR's. Up to 64 bits that is one value; beyond, i64 limbs, lowest first.
// The bits above the width are always zero.
#pragma once

#include "codegen/expand/expression.h"

namespace lanewise::codegen::frontend {

using expression::Value;
using expression::Values;

constexpr u32 limb_count(u32 bits) { return ceil_div(bits, 64); }
constexpr ir::Type limb_type(u32 bits) {
  return ir::int_type(bits == 1 || bits == 8 || bits == 16 ? bits : bits <= 32 ? 32 : 64);
}

struct Integer {
  Values limbs;
  u32 bits = 0;

  Integer(Values limbs, u32 bits) : limbs(std::move(limbs)), bits(bits) {}
  explicit Integer(Value value) : limbs{value}, bits(value.bits()) {}

  Value low() const { return limbs.front(); }
  Integer number(i64 value) const;  // Of the same width.
};

Integer resize(const Integer& a, u32 bits, bool is_signed = false);
Integer select(Value condition, const Integer& a, const Integer& b);
Value compare(ir::IntPredicate predicate, const Integer& a, const Integer& b);
Value is_negative(const Integer& a);

// Arithmetic, logic, shifts, minimum and maximum; division beyond 64 bits only by a constant power of two.
Integer binary(ir::Op op, const Integer& a, const Integer& b, u16 flags = 0);

Integer count_ones(const Integer& a);
Integer count_zeros(const Integer& a, bool leading, bool zero_may_give_anything);
Integer reverse_bits(const Integer& a);
Integer reverse_bytes(const Integer& a);
Integer funnel_shift(const Integer& high, const Integer& low, const Integer& count, bool left);

// For Add, Sub and Mul.
std::pair<Integer, Value> with_overflow(ir::Op op, const Integer& a, const Integer& b, bool is_signed);
Integer saturating(ir::Op op, const Integer& a, const Integer& b, bool is_signed);

}  // namespace lanewise::codegen::frontend
