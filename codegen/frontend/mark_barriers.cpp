// Once optimised, `if (c) return; barrier();` is the same code as `if (!c) barrier();`, and --check accepts only the
// first. So kernels without an early return are noted while they still have the shape that clang gave them.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

#include "codegen/frontend/check_marks.h"
#include "codegen/frontend/unit.h"
#include "isa/line_marks.h"

namespace lanewise::codegen::frontend {
namespace {

using Functions = llvm::SetVector<const llvm::Function*>;

constexpr const char* kRunsToEnd = "lanewise-runs-to-end";

void add_callers(Functions& functions) {
  for (size_t next = 0; next < functions.size(); ++next) {
    for (const llvm::User* user : functions[next]->users()) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) functions.insert(call->getFunction());
    }
  }
}

// The optimiser gives this attribute to a kernel, and clang does not. A .ll or .bc file may have been through it.
bool is_optimised(const llvm::Function& kernel) { return kernel.hasAtLeastLocalUnnamedAddr(); }

// A jump out of a variable's scope first stores where it is going, for the code that ends the scope. A return is 1.
bool returns_from_scope(const llvm::Instruction& instruction) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  const auto* value = store != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(store->getValueOperand()) : nullptr;
  if (value == nullptr || !value->isOne()) return false;
  if (!llvm::isa<llvm::AllocaInst>(store->getPointerOperand()->stripPointerCasts())) return false;
  return llvm::all_of(store->getPointerOperand()->users(), [](const llvm::User* user) {
    return llvm::isa<llvm::StoreInst>(user) ||
           (llvm::isa<llvm::LoadInst>(user) && llvm::all_of(user->users(), llvm::IsaPred<llvm::SwitchInst>));
  });
}

// The way out of a `for` that declares a variable comes before the loop's body, and only ends the variable's life.
bool leaves_for_loop(const llvm::BasicBlock& block) {
  const llvm::BasicBlock* test = block.getSinglePredecessor();
  if (test == nullptr || test->getTerminator()->getSuccessor(0) != block.getNextNode()) return false;
  const auto call = llvm::find_if(block, llvm::IsaPred<llvm::IntrinsicInst>);
  return call != block.end() &&
         llvm::cast<llvm::IntrinsicInst>(*call).getIntrinsicID() == llvm::Intrinsic::lifetime_end;
}

// Any other return stands where it was written, or jumps over other blocks to a last one that does nothing else.
bool returns_directly(const llvm::Instruction& instruction) {
  const llvm::BasicBlock* block = instruction.getParent();
  const llvm::BasicBlock* last = &block->getParent()->back();
  if (llvm::isa<llvm::ReturnInst>(instruction)) return block != last;
  const auto* jump = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  return jump != nullptr && jump->isUnconditional() && jump->getSuccessor(0) == last && block->getNextNode() != last &&
         llvm::none_of(*last, llvm::IsaPred<llvm::CallBase, llvm::StoreInst>) && !leaves_for_loop(*block);
}

bool may_return_early(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& each) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&each);
    return returns_from_scope(each) || returns_directly(each) || (call != nullptr && call->isIndirectCall());
  });
}

bool is_users(const llvm::Function& function) {
  llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && !function.isDeclaration() &&
         !is_library_location(*llvm::DILocation::get(function.getContext(), source->getLine(), 0, source));
}

}  // namespace

// A return from a function with a barrier counts too, as that may be the whole of the kernel.
void note_kernels_that_run_to_end(llvm::Module& module) {
  Functions waiting;
  Functions leaving;
  for (const llvm::Function& function : module) {
    if (function.getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier) waiting.insert(&function);
    if (function.getIntrinsicID() == llvm::Intrinsic::amdgcn_endpgm) leaving.insert(&function);
  }
  add_callers(waiting);
  for (const llvm::Function* function : waiting) {
    if (is_users(*function) && may_return_early(*function)) leaving.insert(function);
  }
  add_callers(leaving);
  for (llvm::Function& function : module) {
    if (!is_kernel(function) || !is_users(function) || is_optimised(function)) continue;
    if (waiting.contains(&function) && !leaving.contains(&function)) function.addFnAttr(kRunsToEnd);
  }
}

void mark_barriers(llvm::Function& function) {
  if (!function.hasFnAttribute(kRunsToEnd)) return;
  function.removeFnAttr(kRunsToEnd);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (is_barrier(instruction)) set_column(instruction, isa::kForAllColumn);
  }
}

}  // namespace lanewise::codegen::frontend
