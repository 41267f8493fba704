// Register allocation, and the rewriting of machine IR into a program on physical registers.
#pragma once

#include <span>

#include "codegen/late/program.h"
#include "codegen/machine/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen::regalloc {

// Gives every register and spill slot its place, within the function's budget, and keeps SSA form. Returns the number
// of dwords spilled. Refuses a budget that is too small for some instruction.
u32 allocate(mir::Function& function, const isa::Target& target, const Options& options);

// Turns phis and pseudo-instructions into moves, spill code and calls.
std::vector<late::Function> rewrite(std::span<const mir::Function> functions, const isa::Target& target);

}  // namespace lanewise::codegen::regalloc
