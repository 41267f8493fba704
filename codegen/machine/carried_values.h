// A loop's variable and its value for the next iteration share a register only if the old one is dead when the new
// one is made. Otherwise the back edge needs a move, and a branch of its own.
#pragma once

#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

// For each register that a back edge gives to a header's phi, that phi's result.
IdVector<Reg, Reg> replaced_on_back_edge(const Function& function);

// Moves the vector instruction that makes each next value below the old one's last use in its block, where nothing
// between needs it.
u32 delay_next_values(Function& function, const IdVector<Reg, Reg>& replaced);

}  // namespace lanewise::codegen::mir
