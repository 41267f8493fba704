#include "isa/matrix.h"

#include <bit>

#include "isa/float8.h"
#include "isa/half.h"

namespace lanewise::isa {

f32 element_value(MatrixOp::Element element, u32 bits) {
  using enum MatrixOp::Element;
  switch (element) {
    case Xf32: return std::bit_cast<f32>(bits & kXf32Mask);
    case F16: return static_cast<f32>(half_to_double(bits));
    case Bf16: return std::bit_cast<f32>(bits << 16);
    case I8: return static_cast<f32>(sign_extend(bits, 8));
    case Fp8: return float8_to_float(bits, Float8::Fp8);
    case Bf8: return float8_to_float(bits, Float8::Bf8);
    default: return std::bit_cast<f32>(bits);
  }
}

}  // namespace lanewise::isa
