// Writes a function's control flow.
#pragma once

#include "tests/fuzz/values.h"

namespace lanewise::fuzz {

struct Size {
  u32 constructs = 0;     // Ifs, loops, switches and so on.
  u32 scalar_dwords = 0;  // Held from the function's start to its end.
  u32 vector_dwords = 0;
};

// The functions after this one must have been written.
void write_function(Random& random, const Style& style, const Size& size, Program& program, u32 function);

}  // namespace lanewise::fuzz
