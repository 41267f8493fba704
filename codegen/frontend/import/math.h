// LLVM's floating-point intrinsics in terms of the hardware's instructions.
#pragma once

#include "codegen/expand/expression.h"

namespace lanewise::codegen::frontend {

using expression::Value;

enum class Base : u8 { Two, E, Ten };

// For f16 and f32, to about one ULP, or with `approximate` a few and no care for denormals.
Value exponential(Base base, Value x, bool approximate);
Value logarithm(Base base, Value x, bool approximate);

Value copy_sign(Value magnitude, Value sign);
Value round_half_away(Value x);
Value sine_or_cosine(std::string_view instruction, Value radians);
Value load_exponent(Value x, Value exponent);
Value propagating_nan(ir::Op op, Value a, Value b);

}  // namespace lanewise::codegen::frontend
