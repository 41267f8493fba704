// Chooses the branches that the structurizer leaves as scalar branches.
#pragma once

#include "codegen/analysis/nested_order.h"
#include "codegen/options.h"

namespace lanewise::codegen::transform {

// Sets the Uniform flag of the chosen branches, and clears that of the others.
void flag_uniform_branches(ir::Function& function, const analysis::ControlFlow& flow,
                           const analysis::NestedOrder& order, UniformRegions policy);

}  // namespace lanewise::codegen::transform
