// The verifier's rules for one instruction's operands, result and immediate.
#pragma once

#include "codegen/ir/function.h"

namespace lanewise::codegen::analysis {

// The operands must exist.
bool is_well_typed(const ir::Module& module, const ir::Function& function, const ir::Instr& instr);

}  // namespace lanewise::codegen::analysis
