#pragma once

#include "codegen/analysis/loops.h"

namespace lanewise::codegen::analysis {

// The number of edges that leave each loop.
IdVector<LoopId, u32> count_exits(const ControlFlow& flow);

}  // namespace lanewise::codegen::analysis
