#pragma once

#include "codegen/machine/function.h"

namespace lanewise::codegen::regalloc {

// A scalar that is spilled inside an arm is also stored on the way round that arm, and round every arm that encloses
// it. Where one store after the definition would run no more often than all those, this puts it in their place, and
// leaves them dead. `originals` gives the value that each of the spiller's new registers and slots holds.
void store_scalars_once(mir::Function& function, const IdVector<mir::Reg, mir::Reg>& originals);

}  // namespace lanewise::codegen::regalloc
