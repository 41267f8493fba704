#pragma once

#include "codegen/analysis/uniformity.h"

namespace lanewise::codegen::analysis {

// Roughly the most VGPRs that are live in each block of a reducible function, with instructions in their present order.
IdVector<BlockId, u32> estimate_vgprs(const ir::Function& function, const ControlFlow& flow,
                                      const Uniformity& uniformity);

}  // namespace lanewise::codegen::analysis
