// Constant folding and algebraic identities, one instruction at a time.
#pragma once

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// Gives an older value or a constant that equals the instruction, or `id` itself if it has rewritten the instruction
// in place, or nothing. It makes no new instruction. `uses` may be out of date, and guides only what is worth doing.
ValueId apply_algebra(Function& function, ValueId id, const IdVector<ValueId, u32>& uses);

}  // namespace lanewise::codegen::transform
