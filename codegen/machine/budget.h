// The registers that a function may use.
#pragma once

#include "codegen/ir/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen::mir {

struct Budget {
  u32 vgprs = 0;  // VGPRs plus AGPRs.
  u32 sgprs = 0;
};

// Within the user's caps and the launch bounds, and small enough for the largest work-group to fit on a compute unit.
// A function that is called gets the least budget of the module's kernels.
Budget budget_for(const ir::Module& module, const ir::Function& function, const isa::Target& target,
                  const Options& options);

}  // namespace lanewise::codegen::mir
