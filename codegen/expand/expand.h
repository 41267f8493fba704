// Rewrites every operation that ir/op.h marks "Expanded" in terms of those that instruction selection takes.
// Needs SSA and keeps it. Adds blocks, so it comes before normalisation, and leaves dead code.
#pragma once

#include "codegen/ir/function.h"

namespace lanewise::codegen {

// Returns how many it rewrote.
u64 expand(ir::Function& function);

}  // namespace lanewise::codegen
