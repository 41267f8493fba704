// clang's __builtin_exp, __builtin_fmod and their kin, where the hardware has no instruction that is right for them.
#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::codegen::frontend {

// Makes them calls of ocml's functions, which must be linked afterwards.
void call_library_for_math(llvm::Module& module);

}  // namespace lanewise::codegen::frontend
