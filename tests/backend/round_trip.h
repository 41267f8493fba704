// LLVM's disassembler and assembler as referees of a whole compilation.
#pragma once

#include "codegen/compile.h"

namespace lanewise::codegen {

// llvm-objdump must decode the code object, and llvm-mc must make the same instructions of the assembly text.
void expect_round_trip(const Compilation& compilation);

}  // namespace lanewise::codegen
