// Seeded random kernels of counted loops over memory, as IR text: the shapes that the loop and memory passes look for,
// and near misses of them.
#pragma once

#include <string>

#include "isa/types.h"

namespace lanewise::codegen {

// The kernels read and write this much global memory, from address 0, if item ids are below 64.
inline constexpr u32 kRandomLoopBytes = 2048;

std::string random_loops(u32 seed);

}  // namespace lanewise::codegen
