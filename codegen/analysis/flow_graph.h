// Records a kernel's control flow for reports, before and after structurization.
#pragma once

#include "codegen/ir/function.h"

namespace lanewise::codegen::analysis {

std::vector<isa::GraphBlock> flow_graph(const ir::Function& function);

// Notes its block in each instruction's location, which machine instructions inherit.
void stamp_blocks(ir::Function& function);

}  // namespace lanewise::codegen::analysis
