// The reference path: the code generator of `llc -O3`, then lld.
#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "codegen/frontend/check_marks.h"
#include "codegen/frontend/clang.h"
#include "codegen/frontend/directed_rounding.h"
#include "codegen/frontend/unit.h"
#include "isa/code_object.h"

namespace lanewise::codegen::frontend {
namespace {

bool has_fixed_directed_rounding(const llvm::CallBase& call) {
  if (const auto* constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&call)) {
    const auto mode = constrained->getRoundingMode().value_or(llvm::RoundingMode::Dynamic);
    return mode != llvm::RoundingMode::Dynamic && mode != llvm::RoundingMode::NearestTiesToEven;
  }
  return call.getCalledFunction() != nullptr && directed_operation(*call.getCalledFunction());
}

// LLVM does not set MODE for these, and would round to nearest without a word.
void refuse_directed_rounding(const LlvmUnit& unit, const llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || !has_fixed_directed_rounding(*call)) continue;
    llvm::StringRef name = call->getCalledFunction()->getName();
    name.consume_front("lanewise.");
    unit.refuse(*call, "codegen.backend=llvm has no directed rounding ({}); use codegen.backend=own", name.str());
  }
}

struct Budget {
  u32 vgprs;
  u32 sgprs;
};

// What the user asked for, within what lets the largest work-group fit.
Budget budget_for(const LlvmUnit& unit, u32 group_size) {
  const u32 waves = isa::waves_per_simd_for_group(unit.target, group_size);
  const auto least = [](u32 asked, u32 room) { return asked == 0 ? room : std::min(asked, room); };
  return {least(unit.options.max_vgprs, isa::max_vgprs_for(unit.target, waves)),
          least(unit.options.max_sgprs, isa::max_sgprs_for(unit.target, waves))};
}

void set_budget(const LlvmUnit& unit, llvm::Function& function) {
  const u32 group_size = max_group_size(function);
  const Budget budget = budget_for(unit, group_size);
  const isa::Target real;
  const u32 waves = isa::waves_per_simd_for_group(real, group_size);
  // LLVM doubles the first for the AGPRs, and counts the special registers in the second.
  if (budget.vgprs < isa::max_vgprs_for(real, waves)) {
    function.addFnAttr("amdgpu-num-vgpr", std::to_string(budget.vgprs / 2));
  }
  if (budget.sgprs < isa::max_sgprs_for(real, waves)) {
    function.addFnAttr("amdgpu-num-sgpr", std::to_string(budget.sgprs + isa::kSpecialSgprs));
  }
}

// LLVM takes a budget as a wish.
void check_budgets(const LlvmUnit& unit, std::span<const u8> elf) {
  for (const isa::Kernel& kernel : isa::read_code_object(elf, unit.name).kernels) {
    const Budget budget = budget_for(unit, kernel.max_group_size);
    const auto check = [&](u32 used, u32 most, const char* kind, const char* key) {
      if (used <= most) return;
      bad_input("{}: codegen.backend=llvm needs {} {} for {}, but codegen.{} and the register file allow {}", unit.name,
                used, kind, kernel.name, key, most);
    };
    check(kernel.vgprs, budget.vgprs, "VGPRs", "max_vgprs");
    check(kernel.sgprs, budget.sgprs, "SGPRs", "max_sgprs");
  }
}

std::string generate(LlvmUnit& unit, llvm::Module& module, llvm::CodeGenFileType type) {
  llvm::SmallString<0> output;
  llvm::raw_svector_ostream stream(output);
  unit.guard([&] {
    auto* passes = new llvm::legacy::PassManager;  // Left alone if LLVM gives up half way.
    passes->add(new llvm::TargetLibraryInfoWrapperPass(unit.machine->getTargetTriple()));
    unit.machine->addPassesToEmitFile(*passes, stream, nullptr, type);
    passes->run(module);
    delete passes;
  });
  return output.str().str();
}

}  // namespace

std::vector<u8> llvm_backend(LlvmUnit& unit, std::string* assembly) {
  for (llvm::Function& function : *unit.module) mark_stack_accesses(function);
  for (llvm::Function& function : *unit.module) {
    refuse_directed_rounding(unit, function);
    if (!function.isDeclaration()) set_budget(unit, function);
  }
  llvm::stripNonLineTableDebugInfo(*unit.module);
  // Generating code changes a module. The copy belongs to the context, which frees it.
  llvm::Module* copy = assembly != nullptr ? llvm::CloneModule(*unit.module).release() : nullptr;
  std::vector<u8> elf = link_object(generate(unit, *unit.module, llvm::CodeGenFileType::ObjectFile), unit.name);
  check_budgets(unit, elf);
  if (copy != nullptr) *assembly = generate(unit, *copy, llvm::CodeGenFileType::AssemblyFile);
  return elf;
}

}  // namespace lanewise::codegen::frontend
