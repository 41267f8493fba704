// Instruction selection and mask lowering: from structured IR to machine IR.
#pragma once

#include <vector>

#include "codegen/ir/function.h"
#include "codegen/machine/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen::isel {

// Gives each critical edge of a structured function a block, and returns how many that was. An if without an else
// gets an empty one.
u32 split_edges(ir::Function& function);

// Needs structured functions with no critical edge and no expanded operation.
std::vector<mir::Function> select_instructions(const ir::Module& module, const isa::Target& target,
                                               const Options& options);

}  // namespace lanewise::codegen::isel
