// The steps of `normalize`. Each needs a tidy graph (tidy_cfg), leaves one, and counts its changes.
#pragma once

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

u32 lower_switches(Function& function);
u32 make_reducible(Function& function, const analysis::ControlFlow& flow);  // May add switches.

}  // namespace lanewise::codegen::transform
