#pragma once

#include "codegen/machine/function.h"

namespace lanewise::codegen::regalloc {

// Brings the pressure of one class down to `limit`, except at an instruction that alone needs more, and leaves nothing
// in a register across a call. Keeps SSA form: a slot is a value too, and has phis.
//
// Within a block the dword that is needed last leaves first. At a loop's header the least used values give way to the
// loop's peak, so that their stores stay outside it. A constant is made again instead of being stored. Vector spills
// follow the lane's graph, so each lane stores and reloads its own value under whatever EXEC it has.
void spill(mir::Function& function, mir::RegClass kind, u32 limit);

}  // namespace lanewise::codegen::regalloc
