// The floating-point statements that take more than a line. None calls a host function whose result may vary.
#pragma once

#include "isa/mode.h"
#include "isa/table/numbers.h"

namespace lanewise::isa::table {

// Good to about 50 bits, under rounding to nearest.
f64 power_of_two(f64 x);
f64 binary_logarithm(f64 x);
f64 sine_of_turns(f64 x);
f64 cosine_of_turns(f64 x);

f64 round_to_even(f64 x);
f64 frexp_mantissa(f64 x);
i32 frexp_exponent(f64 x);

// v_trig_preop_f64: the 53 bits of 2/pi that the given segment of the range reduction of `x` needs.
f64 two_over_pi_segment(f64 x, u32 segment);

// The bit that v_cmp_class tests for this value.
u32 float_class(u64 bits, FloatFormat format);

// The steps of a division, for f32 and f64. div_scale brings the operands into a range where Newton's method loses
// no bits, and sets `rescale` if that changed the quotient; div_fmas undoes it; div_fixup handles special values.
template <class T>
T div_scale(T value, T denominator, T numerator, bool& rescale);
template <class T>
T div_fmas(T a, T b, T quotient, bool rescale);
template <class T>
T div_fixup(T quotient, T denominator, T numerator);  // Also for Half.

struct CubeFace {
  f32 id, s, t, twice_major;
};
CubeFace cube_face(f32 x, f32 y, f32 z);

// On bit patterns, since signalling NaNs matter.
u64 float_min_max(u64 a, u64 b, bool want_max, FloatFormat format, u32 mode);

}  // namespace lanewise::isa::table
