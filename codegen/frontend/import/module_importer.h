// What the functions of a module share as they are imported: addresses, indices and names.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {

inline ir::AddressSpace space_of(const llvm::Value& pointer) {
  return static_cast<ir::AddressSpace>(pointer.getType()->getPointerAddressSpace());
}

// Whether a function calls anything but intrinsics.
bool makes_calls(const llvm::Function& function);

// A variable that any callee uses has one address in every kernel. Dynamic LDS follows the rest.
class LdsLayout {
 public:
  explicit LdsLayout(const LlvmUnit& unit);

  u32 address(const llvm::GlobalVariable& variable, const llvm::Function& user) const;
  u32 static_bytes(const llvm::Function& function) const { return static_bytes_.lookup(&function); }

 private:
  using Variables = std::vector<const llvm::GlobalVariable*>;
  u64 place(const Variables& variables, const llvm::Function* owner, u64 start);

  llvm::DenseMap<std::pair<const llvm::GlobalVariable*, const llvm::Function*>, u32>
      addresses_;  // No function: shared.
  llvm::DenseMap<const llvm::Function*, u32> static_bytes_;
};

ir::KernelInterface interface_of(const LlvmUnit& unit, const llvm::Function& kernel, const LdsLayout& lds);

class ModuleImporter {
 public:
  explicit ModuleImporter(LlvmUnit& unit) : unit(unit), lds(unit) {}
  ir::Module run();

  LlvmUnit& unit;
  const LdsLayout lds;
  bool sets_mode = false;  // Some function writes MODE itself.

  std::optional<u32> index_of(const llvm::GlobalValue& global) const;  // Among the functions or the variables.
  ir::SourceLocation location_of(const llvm::DILocation* location);
  u32 variable_named(llvm::StringRef name);

 private:
  ir::Variable import_variable(const llvm::GlobalVariable& variable) const;
  void write_constant(const llvm::Constant& constant, u64 offset, ir::Variable& variable) const;
  void write_pointer(const llvm::Constant& pointer, u64 offset, ir::Variable& variable) const;

  ir::Module module_;
  llvm::DenseMap<const llvm::GlobalValue*, u32> indices_;
  llvm::StringMap<u32> files_;
  llvm::StringMap<u32> variable_names_;
};

}  // namespace lanewise::codegen::frontend
