// Tells --check which accesses are atomic, hoisted or merged, and how large a private variable is.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

#include "codegen/frontend/check_marks.h"
#include "codegen/frontend/unit.h"
#include "isa/line_marks.h"

namespace lanewise::codegen::frontend {
namespace {

using ir::AddressSpace;

AddressSpace space_of(llvm::Instruction& access) {
  return static_cast<AddressSpace>(llvm::getLoadStoreAddressSpace(&access));
}

// LLVM can only hoist out of a condition a load that is known to be in bounds, and drops its type or its line then.
bool is_hoisted(const llvm::Instruction& access) {
  const auto chooses = [](const llvm::User* user) { return llvm::isa<llvm::SelectInst, llvm::PHINode>(user); };
  return llvm::isa<llvm::LoadInst>(access) && !access.isVolatile() &&
         (!has_line(access) || !access.hasMetadata(llvm::LLVMContext::MD_tbaa)) &&
         llvm::isa<llvm::Constant>(llvm::getLoadStorePointerOperand(&access)) && llvm::all_of(access.users(), chooses);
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
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) && space_of(access) == AddressSpace::Private) {
      set_column(access, isa::kStackColumn + bytes);
    }
  }
}

// LLVM would fold such a load to nothing, and the fault with it.
void keep_loads_of_unwritten_lds(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    llvm::GlobalStatus status;
    const bool is_lds = static_cast<AddressSpace>(variable.getAddressSpace()) == AddressSpace::Lds;
    if (!is_lds || llvm::GlobalStatus::analyzeGlobal(&variable, status)) continue;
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
    const AddressSpace space = space_of(access);
    const bool may_be_lds = space == AddressSpace::Lds || space == AddressSpace::Flat;
    const bool may_be_global = space == AddressSpace::Global || space == AddressSpace::Flat;
    if (may_be_lds && access.isAtomic()) {
      set_column(access, isa::kAtomicColumn);
    } else if (may_be_lds && is_hoisted(access)) {
      set_column(access, isa::kHoistedColumn);
    } else if (has_barrier && may_be_global && llvm::isa<llvm::StoreInst>(access) && !has_line(access)) {
      set_column(access, isa::kMergedColumn);
    }
  }
}

}  // namespace lanewise::codegen::frontend
