// LLVM's generic optimisation, which both backends start from.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

#include "codegen/frontend/check_marks.h"
#include "codegen/frontend/directed_rounding.h"
#include "codegen/frontend/llvm_module.h"
#include "codegen/frontend/narrow_waves.h"
#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {
namespace {

// Code inlined from a header is charged to the user's line that called it.
void keep_user_locations(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr) continue;
    while (location->getInlinedAt() != nullptr && is_library_location(*location)) location = location->getInlinedAt();
    instruction.setDebugLoc(location);
  }
}

std::string type_name(const llvm::Argument& argument) {
  const llvm::Type* type = argument.getType();
  if (argument.hasByRefAttr() || type->isAggregateType()) return "struct";
  if (type->isPointerTy()) return "void*";
  std::string name;
  llvm::raw_string_ostream(name) << *type;
  return name;
}

// A launch list converts its numbers by the metadata's type names, so every kernel needs them, without typedefs.
void name_argument_types(llvm::Function& kernel) {
  llvm::MDNode* types = kernel.getMetadata("kernel_arg_base_type");
  if (types == nullptr) types = kernel.getMetadata("kernel_arg_type");
  if (types == nullptr) {
    llvm::SmallVector<llvm::Metadata*> names;
    for (const llvm::Argument& argument : kernel.args()) {
      names.push_back(llvm::MDString::get(kernel.getContext(), type_name(argument)));
    }
    types = llvm::MDNode::get(kernel.getContext(), names);
  }
  kernel.setMetadata("kernel_arg_type", types);
}

void refuse_undefined_functions(LlvmUnit& unit) {
  for (llvm::Function& function : *unit.module) {
    if (!function.isDeclaration() || function.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) continue;
    if (directed_operation(function) || function.use_empty()) continue;
    const std::vector<llvm::CallBase*> calls = calls_of(function);
    const std::string place = calls.empty() ? unit.name : unit.place_of(*calls.back());
    bad_input("{}: the device function {} is not defined", place, source_name(function));
  }
}

// clang describes an OpenCL variable as reached through its address space. With that, the optimiser drops the names of
// arrays that it splits, and the rest look like computed values.
void simplify_variable_locations(llvm::Module& module) {
  module.setIsNewDbgInfoFormat(true);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        const llvm::ArrayRef<uint64_t> steps = record.getExpression()->getElements();
        if (steps.size() < 4 || steps[0] != llvm::dwarf::DW_OP_constu || steps[2] != llvm::dwarf::DW_OP_swap ||
            steps[3] != llvm::dwarf::DW_OP_xderef) {
          continue;
        }
        record.setExpression(llvm::DIExpression::get(module.getContext(), steps.drop_front(4)));
      }
    }
  }
}

// A launch's last work-group may be partial. For OpenCL 1.2, clang tells the optimiser that it never is.
void allow_partial_groups(llvm::Function& function) {
  if (function.hasMetadata("kernel_arg_addr_space")) function.addFnAttr("uniform-work-group-size", "false");
}

// OpenCL defines these for all values, but the device library has them in signed arithmetic, which must not overflow.
void let_built_in_wrap(llvm::Function& function) {
  const auto is_it = [&](llvm::StringRef name) { return function.getName().starts_with(name); };
  if (!is_it("_Z8abs_diff") && !is_it("_Z6mad_hi")) return;
  for (llvm::Instruction& instruction : llvm::instructions(function)) instruction.dropPoisonGeneratingFlags();
}

// The device library's vstorea_half3 writes a fourth half, which may belong to something else.
void store_three_halves(llvm::Function& function) {
  if (!function.getName().starts_with("_Z") || !function.getName().contains("vstorea_half3")) return;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr) continue;
    llvm::IRBuilder<> builder(store);
    if (store->getValueOperand()->getType() != llvm::FixedVectorType::get(builder.getHalfTy(), 4)) continue;
    store->setOperand(0, builder.CreateShuffleVector(store->getValueOperand(), llvm::ArrayRef<int>{0, 1, 2}));
  }
}

}  // namespace

void optimize(LlvmUnit& unit) {
  for (llvm::Function& function : *unit.module) {
    let_built_in_wrap(function);
    store_three_halves(function);
  }
  for (llvm::Function& function : *unit.module) allow_partial_groups(function);
  simplify_variable_locations(*unit.module);
  mark_lane_indices(unit);
  note_kernels_that_run_to_end(*unit.module);
  keep_loads_of_unwritten_lds(*unit.module);
  unit.run_passes(llvm::is_contained(unit.options.disable, kOptimizePass) ? "always-inline,globaldce" : "default<O3>");
  for (llvm::Function& function : *unit.module) {
    keep_user_locations(function);
    mark_accesses(function);
    mark_barriers(function);
    if (is_kernel(function) && !function.isDeclaration()) name_argument_types(function);
  }
  check_lane_indices(unit);
  refuse_undefined_functions(unit);
}

}  // namespace lanewise::codegen::frontend
