// Instruction selection and mask lowering: from structured IR to machine IR.
#pragma once

#include <vector>

#include "codegen/ir/function.h"
#include "codegen/machine/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen::isel {

// Needs structured functions with no expanded operation. Splits their critical edges.
std::vector<mir::Function> select_instructions(ir::Module& module, const isa::Target& target, const Options& options);

}  // namespace lanewise::codegen::isel
