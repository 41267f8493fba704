// Removal of what instruction selection and spilling leave behind. Each keeps SSA form and returns how much it removed.
#pragma once

#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

// Instructions and phis whose results nothing needs, cycles of phis included.
u32 remove_dead_code(Function& function);

// Makes the users of a phi with one distinct source use that source.
u32 remove_trivial_phis(Function& function);

// Makes the users of a computation that its block has already done use the first result.
u32 remove_repeats(Function& function);

}  // namespace lanewise::codegen::mir
