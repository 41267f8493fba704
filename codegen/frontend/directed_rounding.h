// Arithmetic and conversions with a rounding of their own, such as __ocml_add_rtp_f32. They stay calls to pure,
// undefined functions while LLVM optimises: its constrained intrinsics would make the whole caller strict.
#pragma once

#include <optional>

#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {

struct DirectedOperation {
  ir::Op op;
  ir::Rounding rounding;
};

// Keeps the device libraries' software versions out where we have better, and defines the nearest-even functions.
void claim_directed_functions(LlvmUnit& unit);

std::optional<DirectedOperation> directed_operation(const llvm::Function& function);

}  // namespace lanewise::codegen::frontend
