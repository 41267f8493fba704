// printf and assert. Both write to the buffer that sim/runtime/printf_buffer.cpp describes and reads.
#pragma once

#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {

// Turns OpenCL's printf into the records that clang makes of HIP's. opencl.bc's own printf prints nothing.
void lower_printf(LlvmUnit& unit);

// A failed assertion notes its message and traps in place. HIP's handler is a call, and would cost a kernel registers.
void lower_assertions(LlvmUnit& unit);

// The functions that those two call, or null if the module needs none.
std::unique_ptr<llvm::Module> message_library(const LlvmUnit& unit);

}  // namespace lanewise::codegen::frontend
