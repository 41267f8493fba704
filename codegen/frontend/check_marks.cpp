#include "codegen/frontend/check_marks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace lanewise::codegen::frontend {

bool has_line(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

bool is_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier;
}

void set_column(llvm::Instruction& instruction, u32 column) {
  const llvm::Instruction* placed = &instruction;
  while (placed != nullptr && !has_line(*placed)) placed = placed->getNextNode();
  llvm::LLVMContext& context = instruction.getContext();
  llvm::DISubprogram* function = instruction.getFunction()->getSubprogram();
  const llvm::DILocation* near = placed != nullptr ? placed->getDebugLoc().get()
                                                   : llvm::DILocation::get(context, function->getLine(), 0, function);
  instruction.setDebugLoc(
      llvm::DILocation::get(context, near->getLine(), column, near->getScope(), near->getInlinedAt()));
}

}  // namespace lanewise::codegen::frontend
