// Keeps for --check what machine code would lose: see isa/line_marks.h.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include "codegen/frontend/unit.h"
#include "isa/line_marks.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr u32 kFlatSpace = 0;
constexpr u32 kGlobalSpace = 1;
constexpr u32 kLdsSpace = 3;
constexpr u32 kPrivateSpace = 5;

bool has_line(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

// LLVM can only hoist out of a condition a load that is known to be in bounds, and drops its type or its line then.
bool is_hoisted(const llvm::Instruction& access) {
  const auto chooses = [](const llvm::User* user) { return llvm::isa<llvm::SelectInst, llvm::PHINode>(user); };
  return llvm::isa<llvm::LoadInst>(access) && !access.isVolatile() &&
         (!has_line(access) || !access.hasMetadata(llvm::LLVMContext::MD_tbaa)) &&
         llvm::isa<llvm::Constant>(llvm::getLoadStorePointerOperand(&access)) && llvm::all_of(access.users(), chooses);
}

bool is_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier;
}

void set_column(llvm::Instruction& access, u32 column) {
  const llvm::Instruction* placed = &access;
  while (placed != nullptr && !has_line(*placed)) placed = placed->getNextNode();
  llvm::DISubprogram* function = access.getFunction()->getSubprogram();
  const llvm::DILocation* near = placed != nullptr
                                     ? placed->getDebugLoc().get()
                                     : llvm::DILocation::get(access.getContext(), function->getLine(), 0, function);
  access.setDebugLoc(
      llvm::DILocation::get(access.getContext(), near->getLine(), column, near->getScope(), near->getInlinedAt()));
}

// Null if the kernel has none, or may have more on its stack than that one.
const llvm::AllocaInst* only_private_variable(const llvm::Function& kernel) {
  const llvm::AllocaInst* only = nullptr;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)) return nullptr;
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable == nullptr) continue;
    if (variable != &kernel.getEntryBlock().front() || !variable->isStaticAlloca()) return nullptr;
    only = variable;
  }
  return only;
}

}  // namespace

void mark_stack_accesses(llvm::Function& function) {
  if (function.getSubprogram() == nullptr || !is_kernel(function)) return;
  const llvm::AllocaInst* variable = only_private_variable(function);
  if (variable == nullptr) return;
  const u64 bytes = *variable->getAllocationSize(function.getDataLayout());
  if (bytes >= isa::kLargestMarkedStack) return;
  for (llvm::Instruction& access : llvm::instructions(function)) {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) &&
        llvm::getLoadStoreAddressSpace(&access) == kPrivateSpace) {
      set_column(access, isa::kStackColumn + bytes);
    }
  }
}

// LLVM would fold such a load to nothing, and the fault with it.
void keep_loads_of_unwritten_lds(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    llvm::GlobalStatus status;
    if (variable.getAddressSpace() != kLdsSpace || llvm::GlobalStatus::analyzeGlobal(&variable, status)) continue;
    if (variable.hasInitializer() && status.IsLoaded && status.StoredType == llvm::GlobalStatus::NotStored) {
      variable.setExternallyInitialized(true);
    }
  }
}

void mark_accesses(llvm::Function& function) {
  if (function.getSubprogram() == nullptr) return;
  const bool has_barrier = llvm::any_of(llvm::instructions(function), is_barrier);
  for (llvm::Instruction& access : llvm::instructions(function)) {
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) continue;
    const u32 space = llvm::getLoadStoreAddressSpace(&access);
    const bool may_be_lds = space == kLdsSpace || space == kFlatSpace;
    if (may_be_lds && access.isAtomic()) {
      set_column(access, isa::kAtomicColumn);
    } else if (may_be_lds && is_hoisted(access)) {
      set_column(access, isa::kHoistedColumn);
    } else if (has_barrier && space <= kGlobalSpace && llvm::isa<llvm::StoreInst>(access) && !has_line(access)) {
      set_column(access, isa::kMergedColumn);
    }
  }
}

}  // namespace lanewise::codegen::frontend
