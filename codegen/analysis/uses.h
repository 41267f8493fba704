// The instructions that use each value.
#pragma once

#include "codegen/analysis/cfg.h"

namespace lanewise::codegen::analysis {

// An instruction appears once for each operand that names the value.
using Users = Lists<ValueId, ValueId>;
Users find_users(const ir::Function& function);

IdVector<ValueId, u32> count_uses(const ir::Function& function);

}  // namespace lanewise::codegen::analysis
