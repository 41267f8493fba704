// A bfloat is held as an i16. The hardware has no arithmetic on it, so each operation is done in f32 and rounded, which
// for +, -, *, / and sqrt gives the correctly rounded result.
#include "codegen/expand/expansions.h"
#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kI32;
using Opcode = llvm::Instruction;

bool is_bfloat(const llvm::Value* value) { return value->getType()->getScalarType()->isBFloatTy(); }

Value upper_half(Value word) { return resize(word >> 16, ir::kI16); }

Value round_single(Value x) {
  const Value bits = as_integer(x);
  return upper_half(select(compare_floats(ir::Unordered, x, x), bits | 0x400000, bits + (bits >> 16 & 1) + 0x7FFF));
}

// Exact, or else rounded to odd far below a bfloat's last bit.
Value integer_as_double(const Integer& x, bool is_signed) {
  const Op op = is_signed ? Op::SToFp : Op::UToFp;
  if (x.bits <= 32) return convert(op, resize(x, 32, is_signed).low(), ir::kF64);
  const Value wide = resize(x, 64, is_signed).low();
  const Value is_exact = is_signed ? wide + (u64{1} << 53) < u64{1} << 54 : wide < u64{1} << 53;
  return convert(op, select(is_exact, wide, (wide | ((wide & 0x7FF) + 0x7FF)) & ~u64{0x7FF}), ir::kF64);
}

bool changes_only_sign(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return instruction.getOpcode() == Opcode::FNeg;
  return call->getIntrinsicID() == llvm::Intrinsic::fabs || call->getIntrinsicID() == llvm::Intrinsic::copysign;
}

}  // namespace

bool computes_with_bfloat(const llvm::Instruction& instruction) {
  if (!is_bfloat(&instruction) && llvm::none_of(instruction.operand_values(), is_bfloat)) return false;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return !call->getCalledFunction()->isTargetIntrinsic();
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::FCmpInst>(instruction) ||
         (instruction.isCast() && instruction.getOpcode() != Opcode::BitCast);
}

Values FunctionImporter::operand_parts(const llvm::Value* value) {
  Values all = parts(value);
  if (!is_bfloat(value)) return all;
  for (Value& part : all) part = bitcast(resize(part, kI32) << 16, ir::kF32);
  return all;
}

Values FunctionImporter::import_bfloat(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call != nullptr &&
      (llvm::isa<llvm::ConstrainedFPIntrinsic>(call) || call->getIntrinsicID() == llvm::Intrinsic::fptrunc_round)) {
    refuse("a rounding mode for bfloat");
  }
  if (instruction.isCast() && is_bfloat(&instruction)) {
    return each_integer({instruction.getOperand(0)}, [&](Integers x) {
      if (x[0].bits > 64) refuse("a conversion to bfloat from " + text_of(*instruction.getOperand(0)->getType()));
      const Value real = instruction.getOpcode() == Opcode::FPTrunc
                             ? x[0].low()
                             : integer_as_double(x[0], instruction.getOpcode() == Opcode::SIToFP);
      return Values{round_single(real.bits() == 64 ? narrow_to_odd_single(real) : real)};
    });
  }
  Values result = import_instruction(instruction);
  for (const auto [part, type] : llvm::zip_equal(result, types_of(instruction.getType()))) {
    if (part.type() != type) part = changes_only_sign(instruction) ? upper_half(as_integer(part)) : round_single(part);
  }
  return result;
}

}  // namespace lanewise::codegen::frontend
