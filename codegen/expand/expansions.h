// The sequences behind the `expand` pass. Floating-point ones round as their emitter is set to.
#pragma once

#include "codegen/expand/expression.h"

namespace lanewise::codegen::expression {

// integer_division.cpp

// The part of a 32-bit division that needs only the divisor.
struct Reciprocal {
  Value magnitude;
  Value scaled;  // Just under 2^32 / magnitude.
};

bool is_signed_division(Op op);
bool needs_reciprocal(Op op, Value a, Value b);
Reciprocal reciprocal_of(Value divisor, bool is_signed);
Value divide_with(Op op, Value a, Value b, const Reciprocal& reciprocal);
Value divide_integers(Op op, Value a, Value b);  // May end in a new block.
Value multiply_high(Value a, Value b, bool is_signed);

// float_division.cpp
Value divide_floats(Value a, Value b, u16 flags);
Value square_root(Value x, u16 flags);

// conversions.cpp
Value float_to_integer(Value x, Type type, bool is_signed, bool is_in_range);
Value integer_to_float(Value x, Type type, bool is_signed);
Value narrow_to_odd_single(Value x);
Value narrow_double_to_half(Value x);

// atomics.cpp
bool is_native_atomic(const ir::Instr& instr);
Value expand_atomic(Emitter& emitter, const ir::Instr& instr);  // May end in a new block.

// distinct_values.cpp
Value run_for_each_distinct(Emitter& emitter, ir::Instr instr, std::span<const u32> scalar_operands);  // Likewise.

}  // namespace lanewise::codegen::expression
