// The call stack's pointer belongs to the wave, but sizes differ between lanes. So each lane has an arena apart from
// that stack, whose first word holds its top.
#include "codegen/frontend/dynamic_allocas.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "codegen/frontend/import/module_importer.h"
#include "isa/traps.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr u32 kHeaderBytes = 16;

bool uses_arena(const llvm::Instruction& instruction) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return !variable->isStaticAlloca();
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::stacksave ||
                             call->getIntrinsicID() == llvm::Intrinsic::stackrestore);
}

class Arena : llvm::IRBuilder<> {
 public:
  Arena(llvm::Instruction& before, u32 bytes) : IRBuilder(&before), end_(kHeaderBytes + bytes) {}

  void create() {
    CreateAlloca(llvm::ArrayType::get(getInt8Ty(), end_))->setAlignment(llvm::Align(kHeaderBytes));
    set_top(getInt32(kHeaderBytes));
  }

  llvm::Value* top() { return CreateLoad(getInt32Ty(), header()); }
  void set_top(llvm::Value* address) { CreateStore(address, header()); }

  void replace(llvm::Instruction& instruction) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      instruction.replaceAllUsesWith(CreateIntToPtr(take(*variable), instruction.getType()));
    } else if (instruction.getType()->isVoidTy()) {
      set_top(CreatePtrToInt(instruction.getOperand(0), getInt32Ty()));
    } else {
      instruction.replaceAllUsesWith(CreateIntToPtr(top(), instruction.getType()));
    }
    instruction.eraseFromParent();
  }

 private:
  llvm::Value* header() {
    return llvm::ConstantPointerNull::get(getPtrTy(static_cast<u32>(ir::AddressSpace::Private)));
  }

  llvm::Value* take(llvm::AllocaInst& variable) {
    const u64 stride = variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType());
    const u64 align = std::min<u64>(variable.getAlign().value(), u64{1} << 30);
    llvm::Value* start = CreateAnd(CreateAdd(top(), getInt32(align - 1)), getInt32(-align));
    llvm::Value* count = CreateZExtOrTrunc(variable.getArraySize(), getInt64Ty());
    llvm::Value* end = CreateAdd(start, CreateMul(CreateTrunc(count, getInt32Ty()), getInt32(stride)));
    llvm::Value* overflows =
        CreateOr(CreateICmpUGT(count, getInt64(end_ / std::max<u64>(stride, 1))), CreateICmpUGT(end, getInt32(end_)));
    set_top(end);
    SetInsertPoint(llvm::SplitBlockAndInsertIfThen(overflows, &variable, false));
    CreateIntrinsic(llvm::Intrinsic::ubsantrap, {}, getInt8(isa::kArenaTrap));
    SetInsertPoint(&variable);
    return start;
  }

  u32 end_;
};

// A function's arrays end when it returns.
void release_on_return(llvm::Function& function, u32 bytes) {
  llvm::Value* on_entry = Arena(function.getEntryBlock().front(), bytes).top();
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) Arena(*block.getTerminator(), bytes).set_top(on_entry);
  }
}

// Splitting the entry block must not leave a fixed array outside it.
void gather_fixed_allocas(llvm::BasicBlock& entry) {
  const auto first_other = llvm::find_if(entry, [](const llvm::Instruction& instruction) {
    return !llvm::isa<llvm::AllocaInst>(instruction) || uses_arena(instruction);
  });
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::make_range(first_other, entry.end()))) {
    if (llvm::isa<llvm::AllocaInst>(instruction) && !uses_arena(instruction)) instruction.moveBefore(&*first_other);
  }
}

}  // namespace

void lower_dynamic_allocas(LlvmUnit& unit) {
  const u32 bytes = unit.options.stack_bytes;
  llvm::SmallPtrSet<const llvm::Function*, 4> users;
  bool callee_uses_arena = false;
  for (llvm::Function& function : *unit.module) {
    const auto found =
        llvm::to_vector(llvm::make_pointer_range(llvm::make_filter_range(llvm::instructions(function), uses_arena)));
    if (found.empty()) continue;
    users.insert(&function);
    gather_fixed_allocas(function.getEntryBlock());
    for (llvm::Instruction* instruction : found) Arena(*instruction, bytes).replace(*instruction);
    if (is_kernel(function)) continue;
    release_on_return(function, bytes);
    callee_uses_arena = true;
  }
  for (llvm::Function& function : *unit.module) {
    if (is_kernel(function) && (users.contains(&function) || (callee_uses_arena && makes_calls(function)))) {
      Arena(function.getEntryBlock().front(), bytes).create();
    }
  }
}

}  // namespace lanewise::codegen::frontend
