// Keeps code that assumes 64 lanes from giving a wrong result on fewer.
#pragma once

#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {

// Drops the device libraries' wave and work-group functions and gives ours to link, or null if theirs will do.
std::unique_ptr<llvm::Module> narrow_wave_library(LlvmUnit& unit);

// Before optimisation: folds the wave size in, and marks the lane arguments of HIP's shuffles.
void mark_lane_indices(LlvmUnit& unit);

// After it: refuses a constant lane past the wave, and turns the marks into checks of computed distances.
void check_lane_indices(LlvmUnit& unit);

}  // namespace lanewise::codegen::frontend
