#include "codegen/frontend/library_math.h"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "isa/types.h"

namespace lanewise::codegen::frontend {
namespace {

// The hardware has these below f64.
constexpr llvm::StringLiteral kNativeFunctions[] = {"cos", "exp", "exp10", "exp2", "log", "log10", "log2", "sin"};
constexpr llvm::StringLiteral kOtherFunctions[] = {
    "acos", "acosh", "asin", "asinh", "atan",      "atan2", "atanh",  "cbrt",  "cosh", "erf",
    "erfc", "expm1", "fdim", "fmod",  "hypot",     "ilogb", "lgamma", "log1p", "logb", "nextafter",
    "pow",  "powi",  "sinh", "tan",   "remainder", "tanh",  "tgamma", "scalbn"};

// The stem of the ocml function that is to do an instruction's work, or nothing.
llvm::StringRef stem_for(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return instruction.hasApproxFunc() ? "" : "fmod";
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration() || call->arg_empty()) return "";
  const llvm::Type* type = call->getArgOperand(0)->getType()->getScalarType();
  llvm::StringRef name = callee->getName();
  if (name.consume_front("llvm.")) {
    name = name.split('.').first;
  } else if (name.consume_front("__ocml_native_")) {
    // The library leaves these to instructions that do not exist for f64.
    return name.consume_back("_f64") && llvm::is_contained(kNativeFunctions, name) ? name : "";
  } else if (type->isFloatTy() && !name.consume_back("f")) {
    return "";
  }
  const bool is_native = callee->isIntrinsic() && !type->isDoubleTy();
  if (llvm::is_contained(kNativeFunctions, name)) return is_native ? "" : name;
  if (name == "powi") return "pown";
  return llvm::is_contained(kOtherFunctions, name) ? name : "";
}

llvm::Value* call_for_element(llvm::IRBuilder<>& builder, llvm::StringRef stem, llvm::Type* result,
                              llvm::SmallVector<llvm::Value*, 2> arguments) {
  llvm::SmallVector<llvm::Type*, 2> types;
  for (llvm::Value*& argument : arguments) {
    if (argument->getType()->isBFloatTy()) argument = builder.CreateFPExt(argument, builder.getFloatTy());
    if (argument->getType()->isIntegerTy()) argument = builder.CreateSExtOrTrunc(argument, builder.getInt32Ty());
    types.push_back(argument->getType());
  }
  const std::string name = fmt::format("__ocml_{}_f{}", stem.str(), types[0]->getScalarSizeInBits());
  auto* type = llvm::FunctionType::get(result->isBFloatTy() ? types[0] : result, types, false);
  llvm::Value* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), arguments);
  return result->isBFloatTy() ? builder.CreateFPTrunc(call, result) : call;
}

llvm::Value* call_library(llvm::Instruction& instruction, llvm::StringRef stem) {
  llvm::IRBuilder<> builder(&instruction);
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::SmallVector<llvm::Value*, 2> operands(call != nullptr ? call->args() : instruction.operands());
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
  if (vector == nullptr) return call_for_element(builder, stem, instruction.getType(), operands);
  llvm::Value* result = llvm::PoisonValue::get(vector);
  for (u32 i = 0; i < vector->getNumElements(); ++i) {
    llvm::SmallVector<llvm::Value*, 2> elements;
    for (llvm::Value* operand : operands) {
      elements.push_back(operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, i) : operand);
    }
    result =
        builder.CreateInsertElement(result, call_for_element(builder, stem, vector->getElementType(), elements), i);
  }
  return result;
}

}  // namespace

void call_library_for_math(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      const llvm::StringRef stem = stem_for(instruction);
      if (stem.empty() || !instruction.getOperand(0)->getType()->isFPOrFPVectorTy()) continue;
      instruction.replaceAllUsesWith(call_library(instruction, stem));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace lanewise::codegen::frontend
