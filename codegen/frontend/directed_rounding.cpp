#include "codegen/frontend/directed_rounding.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Regex.h>

namespace lanewise::codegen::frontend {
namespace {

using ir::Op;
using ir::Rounding;

// Hides a function from the linker.
constexpr llvm::StringLiteral kClaimed = "lanewise.";

Rounding rounding_named(llvm::StringRef letter) {
  return llvm::StringSwitch<Rounding>(letter)
      .Case("p", Rounding::Up)
      .Case("n", Rounding::Down)
      .Case("z", Rounding::TowardZero)
      .Default(Rounding::NearestEven);
}

std::optional<DirectedOperation> arithmetic_named(llvm::StringRef name) {
  static const llvm::Regex kPattern("^__ocml_(add|sub|mul|div|fma|sqrt)_rt([epnz])_f(16|32|64)$");
  llvm::SmallVector<llvm::StringRef> match;
  if (!kPattern.match(name, &match)) return std::nullopt;
  const Op op = llvm::StringSwitch<Op>(match[1])
                    .Case("add", Op::FAdd)
                    .Case("sub", Op::FSub)
                    .Case("mul", Op::FMul)
                    .Case("div", Op::FDiv)
                    .Case("fma", Op::Fma)
                    .Default(Op::FSqrt);
  return DirectedOperation{op, rounding_named(match[2])};
}

// The device library's names, and OpenCL's scalar ones, whose last letter is the argument's type.
std::optional<DirectedOperation> conversion_named(llvm::StringRef name) {
  static const llvm::Regex kOcml("^__ocml_cvtrt([pnz])_f(16|32|64)_([fsu])(32|64)$");
  static const llvm::Regex kOpenCl("^_Z1[78]convert_(float|double)_rt([pnz])([ijlm])$");
  llvm::SmallVector<llvm::StringRef> match;
  if (kOcml.match(name, &match)) {
    const Op op = match[3] == "f" ? Op::FpTrunc : match[3] == "s" ? Op::SToFp : Op::UToFp;
    return DirectedOperation{op, rounding_named(match[1])};
  }
  if (!kOpenCl.match(name, &match)) return std::nullopt;
  return DirectedOperation{match[3] == "i" || match[3] == "l" ? Op::SToFp : Op::UToFp, rounding_named(match[2])};
}

std::optional<DirectedOperation> operation_named(llvm::StringRef name) {
  if (!name.contains("rt")) return std::nullopt;
  const auto arithmetic = arithmetic_named(name);
  return arithmetic ? arithmetic : conversion_named(name);
}

// A user's own declaration may have the name without the type.
bool has_fitting_type(const llvm::Function& function, Op op) {
  llvm::Type* result = function.getReturnType();
  const auto params = function.getFunctionType()->params();
  if (!result->isIEEELikeFPTy()) return false;
  if (op == Op::SToFp || op == Op::UToFp) return params.size() == 1 && params[0]->isIntegerTy();
  if (op == Op::FpTrunc) return params.size() == 1 && params[0]->isIEEELikeFPTy();
  const size_t count = op == Op::FSqrt ? 1 : op == Op::Fma ? 3 : 2;
  return params.size() == count && llvm::all_of(params, [&](llvm::Type* type) { return type == result; });
}

void define_as_plain(llvm::Function& function, Op op) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  const llvm::SmallVector<llvm::Value*, 3> in(llvm::make_pointer_range(function.args()));
  const auto result = [&]() -> llvm::Value* {
    switch (op) {
      case Op::FAdd: return builder.CreateFAdd(in[0], in[1]);
      case Op::FSub: return builder.CreateFSub(in[0], in[1]);
      case Op::FMul: return builder.CreateFMul(in[0], in[1]);
      case Op::FDiv: return builder.CreateFDiv(in[0], in[1]);
      default:
        return builder.CreateIntrinsic(function.getReturnType(),
                                       op == Op::Fma ? llvm::Intrinsic::fma : llvm::Intrinsic::sqrt, in);
    }
  };
  builder.CreateRet(result());
}

void claim(llvm::Function& function) {
  function.deleteBody();
  function.setName(kClaimed + function.getName().str());
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setNotConvergent();
  function.removeFnAttr(llvm::Attribute::AlwaysInline);
  for (llvm::CallBase* call : calls_of(function)) call->setNotConvergent();
}

}  // namespace

void claim_directed_functions(LlvmUnit& unit) {
  const bool own = unit.options.backend == Backend::Own;
  const bool mode_can_change = unit.module->getFunction("llvm.set.rounding") != nullptr;
  for (llvm::Function& function : *unit.module) {
    if (!own && !function.isDeclaration()) continue;  // OpenCL's conversions are right in software too.
    const auto operation = operation_named(function.getName());
    if (!operation || !has_fitting_type(function, operation->op)) continue;
    if (operation->rounding != Rounding::NearestEven || (own && mode_can_change)) {
      claim(function);
    } else if (function.isDeclaration()) {
      define_as_plain(function, operation->op);
    }
  }
}

std::optional<DirectedOperation> directed_operation(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  if (!name.consume_front(kClaimed)) return std::nullopt;
  const auto operation = operation_named(name);
  return operation && has_fitting_type(function, operation->op) ? operation : std::nullopt;
}

}  // namespace lanewise::codegen::frontend
