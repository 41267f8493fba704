// Seeded random kernels with arbitrary control flow, as IR text.
#pragma once

#include <string>

#include "isa/types.h"

namespace lanewise::codegen {

struct RandomShape {
  u32 blocks = 12;
  u32 reach = 6;  // How many blocks an edge may span.
  u32 back_edge_percent = 25;
  u32 divergent_percent = 50;
  u32 statements = 2;  // The most in a block.
};

// Every lane ends, and stores a hash of its path and its values at address 4 * item_id_x.
std::string random_kernel(u32 seed, const RandomShape& shape);

}  // namespace lanewise::codegen
