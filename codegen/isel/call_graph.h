#pragma once

#include "codegen/ir/function.h"

namespace lanewise::codegen::isel {

bool makes_calls(const ir::Function& function);

// A call through a pointer counts as one that may.
bool may_recurse(const ir::Module& module);

}  // namespace lanewise::codegen::isel
