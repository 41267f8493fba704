#include "codegen/frontend/import/memory_facts.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/TargetParser/Triple.h>

#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using ir::AddressSpace;

// Objects that stand for many.
constexpr u16 kAnyGlobal = 1;  // Variables, and what a kernel's plain pointers point to.
constexpr u16 kDynamicLds = 2;
constexpr u16 kFirstSingleObject = 3;

bool is_on_chip(const llvm::Value& pointer) {
  return space_of(pointer) == AddressSpace::Lds || space_of(pointer) == AddressSpace::Private;
}

// Whether something that memory SSA counts as a write can change what a global load sees.
bool may_change(const llvm::Instruction& writer, const llvm::MemoryLocation& location, llvm::AAResults& aliases) {
  // Within a group, the stores that a fence makes visible are this function's own, and are judged themselves. A wider
  // one may publish a store on a path that never leads here.
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&writer)) {
    return llvm::isAcquireOrStronger(fence->getOrdering()) &&
           scope_of(writer.getContext(), fence->getSyncScopeID()).value_or(ir::Scope::System) > ir::Scope::Group;
  }
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&writer)) {
    if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(call)) return !is_on_chip(*block->getRawDest());
    return call->getIntrinsicID() != llvm::Intrinsic::amdgcn_s_barrier &&
           call->getIntrinsicID() != llvm::Intrinsic::amdgcn_wave_barrier && !call->isAssumeLikeIntrinsic();
  }
  const auto written = llvm::MemoryLocation::getOrNone(&writer);
  return !written || !(is_on_chip(*written->Ptr) || aliases.isNoAlias(*written, location)) ||
         (llvm::isa<llvm::LoadInst>(writer) &&
          llvm::isAcquireOrStronger(llvm::cast<llvm::LoadInst>(writer).getOrdering()));
}

// Walks back over every write that may run before the load, loops included.
bool is_unwritten(const llvm::MemoryLocation& location, const llvm::LoadInst& load, llvm::MemorySSA& memory,
                  llvm::AAResults& aliases) {
  llvm::MemoryUseOrDef* access = memory.getMemoryAccess(&load);
  if (access == nullptr) return false;
  llvm::SmallVector<llvm::MemoryAccess*> pending = {access->getDefiningAccess()};
  llvm::SmallPtrSet<llvm::MemoryAccess*, 16> seen;
  while (!pending.empty()) {
    llvm::MemoryAccess* next = pending.pop_back_val();
    if (memory.isLiveOnEntryDef(next) || !seen.insert(next).second) continue;
    if (auto* write = llvm::dyn_cast<llvm::MemoryDef>(next)) {
      const llvm::Instruction& writer = *write->getMemoryInst();
      if (llvm::isModSet(aliases.getModRefInfo(&writer, location)) && may_change(writer, location, aliases))
        return false;
      pending.push_back(write->getDefiningAccess());
    } else {
      for (const llvm::Use& incoming : next->operands()) pending.push_back(llvm::cast<llvm::MemoryAccess>(incoming));
    }
  }
  return true;
}

// Asks about whole objects: in another turn of a loop, or another work-item, the same pointer points elsewhere. Scoped
// alias facts go unused for the same reason.
bool is_unclobbered(const llvm::LoadInst& load, llvm::MemorySSA& memory, llvm::AAResults& aliases) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(load.getPointerOperand(), objects, nullptr, 0);
  return llvm::all_of(objects, [&](const llvm::Value* object) {
    return is_unwritten(llvm::MemoryLocation::getBeforeOrAfter(object, load.getAAMetadata()), load, memory, aliases);
  });
}

bool is_read_only_argument(const llvm::Value& pointer) {
  const auto* argument = llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(&pointer, 0));
  return argument != nullptr && argument->hasNoAliasAttr() && argument->onlyReadsMemory();
}

}  // namespace

MemoryFacts::MemoryFacts(llvm::Function& function) {
  std::vector<const llvm::LoadInst*> undecided;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple()) continue;
    const llvm::Value& pointer = *load->getPointerOperand();
    if (space_of(pointer) != AddressSpace::Global) continue;
    if (load->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
        (is_kernel(function) && is_read_only_argument(pointer))) {
      invariant_.insert(load);
    } else if (is_kernel(function)) {
      undecided.push_back(load);
    }
  }
  if (undecided.empty()) return;

  llvm::DominatorTree dominators(function);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetLibraryInfoImpl library_table(llvm::Triple(function.getParent()->getTargetTriple()));
  const llvm::TargetLibraryInfo library(library_table);
  llvm::BasicAAResult basic(function.getDataLayout(), function, library, assumptions, &dominators);
  llvm::TypeBasedAAResult typed;
  llvm::AAResults aliases(library);
  aliases.addAAResult(basic);
  aliases.addAAResult(typed);
  llvm::MemorySSA memory(function, &aliases, &dominators);
  for (const llvm::LoadInst* load : undecided) {
    if (is_unclobbered(*load, memory, aliases)) invariant_.insert(load);
  }
}

u16 MemoryFacts::object_of(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> found;
  llvm::getUnderlyingObjects(&pointer, found, nullptr, 0);
  if (found.size() != 1) return 0;
  const llvm::Value& object = *found[0];
  const bool in_lds = object.getType()->isPointerTy() && space_of(object) == AddressSpace::Lds;
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&object)) {
    if (!is_kernel(*argument->getParent())) return 0;
    // `restrict` holds within one work-item, and says nothing of LDS that the group shares.
    if (in_lds || !argument->hasNoAliasAttr()) return in_lds ? kDynamicLds : kAnyGlobal;
  } else if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object)) {
    if (!in_lds) return kAnyGlobal;
    if (variable->getDataLayout().getTypeAllocSize(variable->getValueType()) == 0) return kDynamicLds;
  } else if (!llvm::isa<llvm::AllocaInst>(object)) {
    return 0;
  }
  const size_t next = kFirstSingleObject + objects_.size();
  return objects_.try_emplace(&object, next <= 0xFFFF ? next : 0).first->second;
}

}  // namespace lanewise::codegen::frontend
