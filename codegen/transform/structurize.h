// The steps before and after the structurizer proper. Each counts its changes.
#pragma once

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// Spares the structurizer a predicate for each exit at each `if` of the loop. Needs dedicated exits and loop-closed
// SSA, and adds switches.
u32 merge_numerous_exits(Function& function, const analysis::ControlFlow& flow);

// Needs the structured form, and keeps it.
u32 fold_empty_guards(Function& function);

}  // namespace lanewise::codegen::transform
