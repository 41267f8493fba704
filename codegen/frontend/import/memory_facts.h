// What LLVM's alias analyses can prove about a function's accesses, for MemoryAccess::invariant and ::object.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

#include "isa/types.h"

namespace lanewise::codegen::frontend {

class MemoryFacts {
 public:
  explicit MemoryFacts(llvm::Function& function);

  bool is_invariant(const llvm::Instruction& load) const { return invariant_.contains(&load); }
  u16 object_of(const llvm::Value& pointer);

 private:
  llvm::DenseSet<const llvm::Instruction*> invariant_;
  llvm::DenseMap<const llvm::Value*, u16> objects_;
};

}  // namespace lanewise::codegen::frontend
