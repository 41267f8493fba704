// gfx942's 8-bit floats. They have no infinity and no negative zero, and 0x80 is their NaN.
#pragma once

#include "isa/types.h"

namespace lanewise::isa {

// By their bits of fraction. The exponent's bias is 16 for BF8 and 8 for FP8.
enum class Float8 : u8 { Bf8 = 2, Fp8 = 3 };

f32 float8_to_float(u8 bits, Float8 format);

// Too large a value, or an infinity, gives NaN, unless it `saturates`.
u8 float_to_float8(f32 value, Float8 format, bool saturates);  // To nearest even.
// Adds the top of `noise` to the fraction bits that a normal result drops, and truncates.
u8 float_to_float8_stochastic(f32 value, u32 noise, Float8 format, bool saturates);

}  // namespace lanewise::isa
