// The generic IR passes that llc runs before instruction selection, and the rewriting that spares the importer from
// making blocks. None of them looks at uniformity or restructures control flow for a GPU.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include <bit>
#include <functional>

#include "codegen/frontend/check_marks.h"
#include "codegen/frontend/llvm_module.h"
#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr const char* kLowering = "function(lower-constant-intrinsics,expand-large-div-rem,expand-large-fp-convert)";

constexpr const char* kSplitting = "function(infer-address-spaces,separate-const-offset-from-gep)";

// Where llc has GVN, early-cse does: -O3 has already removed redundant loads.
constexpr const char* kImprovement =
    "function(early-cse,loop-mssa(licm),loop(canon-freeze,loop-reduce),early-cse,infer-alignment)";
constexpr const char* kVectorizing = "function(load-store-vectorizer,flatten-cfg,sink,adce)";

// Longer blocks of memory take a loop. A move holds all of its bytes in registers at once.
constexpr u64 kLongestInlineCopy = 1024;
constexpr u64 kLongestInlineMove = 128;

void make_loop_if_long(const LlvmUnit& unit, llvm::MemIntrinsic& call) {
  auto* move = llvm::dyn_cast<llvm::MemMoveInst>(&call);
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (length != nullptr && length->getZExtValue() <= (move != nullptr ? kLongestInlineMove : kLongestInlineCopy))
    return;
  const llvm::TargetTransformInfo costs = unit.machine->getTargetTransformInfo(*call.getFunction());
  if (auto* set = llvm::dyn_cast<llvm::MemSetInst>(&call)) {
    llvm::expandMemSetAsLoop(set);
  } else if (move == nullptr) {
    llvm::expandMemCpyAsLoop(llvm::cast<llvm::MemCpyInst>(&call), costs);
  } else if (!llvm::expandMemMoveAsLoop(move, costs)) {
    unit.refuse(call, "memmove between these address spaces is not supported");
  }
  call.eraseFromParent();
}

// Our atomics are on scalars, and know no bfloat.
void make_compare_swap_loop(llvm::AtomicRMWInst& atomic) {
  llvm::expandAtomicRMWToCmpXchg(&atomic, [](llvm::IRBuilderBase& builder, llvm::Value* address, llvm::Value* expected,
                                             llvm::Value* desired, llvm::Align align, llvm::AtomicOrdering ordering,
                                             llvm::SyncScope::ID scope, llvm::Value*& succeeded, llvm::Value*& seen) {
    llvm::Type* word = builder.getIntNTy(expected->getType()->getPrimitiveSizeInBits());
    llvm::Value* pair = builder.CreateAtomicCmpXchg(
        address, builder.CreateBitCast(expected, word), builder.CreateBitCast(desired, word), align, ordering,
        llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope);
    succeeded = builder.CreateExtractValue(pair, 1);
    seen = builder.CreateBitCast(builder.CreateExtractValue(pair, 0), expected->getType());
  });
}

// The callee makes the copy that `byval` promises, so that a call passes only the pointer.
void copy_byval_arguments(llvm::Function& function) {
  for (llvm::Argument& argument : function.args()) {
    if (!argument.hasByValAttr()) continue;
    llvm::IRBuilder<> builder(&function.getEntryBlock().front());
    llvm::AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(builder.CreateAddrSpaceCast(copy, argument.getType()));
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         *copy->getAllocationSize(function.getDataLayout()));
  }
}

// We choose LDS addresses, so a variable may as well be aligned for the widest access that fits in it.
void align_for_wide_access(llvm::GlobalVariable& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const u64 bytes = layout.getTypeAllocSize(variable.getValueType());
  const llvm::Align widest(bytes == 0 ? 16 : std::min<u64>(std::bit_floor(bytes), 16));
  variable.setAlignment(
      std::max(layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType()), widest));
}

// A label's address becomes a number, so that a computed goto is a switch.
void number_labels(llvm::Function& function) {
  llvm::IntegerType* const word = llvm::Type::getInt64Ty(function.getContext());
  llvm::DenseMap<llvm::BasicBlock*, llvm::ConstantInt*> numbers;
  for (llvm::BasicBlock& block : function) {
    llvm::BlockAddress* address = llvm::BlockAddress::lookup(&block);
    if (address == nullptr) continue;
    llvm::ConstantInt* number = llvm::ConstantInt::get(word, numbers.size() + 1);
    numbers[&block] = number;
    address->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(number, address->getType()));
    address->destroyConstant();
  }
  for (llvm::BasicBlock& block : function) {
    auto* jump = llvm::dyn_cast<llvm::IndirectBrInst>(block.getTerminator());
    if (jump == nullptr || jump->getNumSuccessors() == 0) continue;
    llvm::IRBuilder<> builder(jump);
    auto* choice = builder.CreateSwitch(builder.CreatePtrToInt(jump->getAddress(), word), jump->getSuccessor(0));
    for (llvm::BasicBlock* target : llvm::drop_begin(jump->successors())) {
      llvm::ConstantInt* number = numbers.lookup(target);
      if (number != nullptr && choice->findCaseValue(number) == choice->case_default()) {
        choice->addCase(number, target);
      } else {
        target->removePredecessor(&block);
      }
    }
    jump->eraseFromParent();
  }
}

// LLVM 19 splits a[255 - i] into (a - i) + 255, and still calls the second step in bounds. LDS and the stack start at
// address 0 or at their aperture's, so the first step may have wrapped or left the aperture.
void drop_false_bounds(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    if (address == nullptr) continue;
    const auto space = static_cast<ir::AddressSpace>(address->getAddressSpace());
    if (space == ir::AddressSpace::Global || space == ir::AddressSpace::Constant) continue;
    const auto* base = llvm::dyn_cast<llvm::GEPOperator>(address->getPointerOperand());
    if (base != nullptr && !base->isInBounds()) address->dropPoisonGeneratingFlags();
  }
}

// LLVM 19's vectoriser takes two addresses with one base and extended indices to have one stride, whatever their
// element types, and would join accesses that are not neighbours.
void count_mixed_strides_in_bytes(llvm::Function& function) {
  llvm::MapVector<llvm::Value*, llvm::SmallVector<llvm::GetElementPtrInst*>> by_base;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    if (address != nullptr && llvm::isa<llvm::SExtInst, llvm::ZExtInst>(address->getOperand(address->getNumIndices())))
      by_base[address->getPointerOperand()].push_back(address);
  }
  for (const auto& [base, addresses] : by_base) {
    if (llvm::all_equal(llvm::map_range(addresses, std::mem_fn(&llvm::GetElementPtrInst::getSourceElementType))))
      continue;
    for (llvm::GetElementPtrInst* address : addresses) {
      llvm::IRBuilder<> builder(address);
      llvm::Value* bytes = llvm::emitGEPOffset(&builder, function.getDataLayout(), address);
      address->replaceAllUsesWith(
          builder.CreatePtrAdd(address->getPointerOperand(), bytes, "", address->getNoWrapFlags()));
      address->eraseFromParent();
    }
  }
}

}  // namespace

void prepare_import(LlvmUnit& unit) {
  unit.module->setIsNewDbgInfoFormat(true);
  llvm::ModuleAnalysisManager analyses;
  llvm::ExpandVariadicsPass(llvm::ExpandVariadicsMode::Lowering).run(*unit.module, analyses);
  for (llvm::GlobalVariable& variable : unit.module->globals()) {
    if (variable.getAddressSpace() == static_cast<u32>(ir::AddressSpace::Lds)) align_for_wide_access(variable);
  }
  for (llvm::Function& function : *unit.module) {
    if (function.isDeclaration()) continue;
    copy_byval_arguments(function);
    number_labels(function);
    for (llvm::Instruction* instruction : llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) {
        make_loop_if_long(unit, *call);
      } else if (llvm::isa<llvm::AtomicRMWInst>(instruction) &&
                 (instruction->getType()->isVectorTy() || instruction->getType()->isBFloatTy())) {
        make_compare_swap_loop(llvm::cast<llvm::AtomicRMWInst>(*instruction));
      }
    }
  }
  if (llvm::is_contained(unit.options.disable, kOptimizePass)) return unit.run_passes(kLowering);
  unit.run_passes((std::string(kLowering) + "," + kSplitting).c_str());
  for (llvm::Function& function : *unit.module) drop_false_bounds(function);
  unit.run_passes(kImprovement);
  for (llvm::Function& function : *unit.module) {
    mark_accesses(function);
    mark_stack_accesses(function);
    count_mixed_strides_in_bytes(function);
  }
  unit.run_passes(kVectorizing);
}

}  // namespace lanewise::codegen::frontend
