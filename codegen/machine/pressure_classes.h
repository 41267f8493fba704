// Each block's peak pressure in detail, for dumps. The passes need only the totals in pressure.h.
#pragma once

#include <array>

#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

struct ClassPressure {
  i32 dwords = 0;
  i32 in_tuples = 0;  // Those that some instruction needs beside others.
};

// By RegClass, each at its own peak. The AGPRs hold the first vector slots.
using ClassPressures = std::array<ClassPressure, 4>;

IdVector<BlockId, ClassPressures> peak_pressure_by_class(const Function& function);

}  // namespace lanewise::codegen::mir
