#pragma once

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// The pass, for a caller that already has the analyses. They stay valid.
u32 close_loops(Function& function, const analysis::ControlFlow& flow);

}  // namespace lanewise::codegen::transform
