// The steps of `normalize`. Each needs a tidy graph (tidy_cfg), leaves one, and counts its changes.
#pragma once

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

u32 lower_switches(Function& function);
u32 make_reducible(Function& function, const analysis::ControlFlow& flow);  // May add switches.

// For the structurizer, which would otherwise carry a predicate for each exit through each `if` of the loop. Needs
// dedicated exits and loop-closed SSA, and adds switches.
u32 merge_numerous_exits(Function& function, const analysis::ControlFlow& flow);

}  // namespace lanewise::codegen::transform
