#pragma once

#include <cmath>

#include "isa/types.h"

namespace lanewise::sampling {

// Fractions from 0 to 1 that fill the range evenly and, unlike equal steps, cannot fall in with a grid's rows.
inline f64 spread(u64 index) {
  constexpr f64 kGoldenRatio = 0.6180339887498949;
  return std::fmod(0.5 + index * kGoldenRatio, 1.0);
}

}  // namespace lanewise::sampling
