// Arithmetic, comparisons, casts, and the instructions that only move parts about.
#include <llvm/IR/Operator.h>

#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::AddressSpace;
using Opcode = llvm::Instruction;

std::optional<Op> integer_op(u32 opcode) {
  switch (opcode) {
    case Opcode::Add: return Op::Add;
    case Opcode::Sub: return Op::Sub;
    case Opcode::Mul: return Op::Mul;
    case Opcode::UDiv: return Op::UDiv;
    case Opcode::SDiv: return Op::SDiv;
    case Opcode::URem: return Op::URem;
    case Opcode::SRem: return Op::SRem;
    case Opcode::And: return Op::And;
    case Opcode::Or: return Op::Or;
    case Opcode::Xor: return Op::Xor;
    case Opcode::Shl: return Op::Shl;
    case Opcode::LShr: return Op::LShr;
    case Opcode::AShr: return Op::AShr;
    default: return std::nullopt;
  }
}

u16 integer_flags(const llvm::Instruction& instruction) {
  if (const auto* bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&instruction))
    return bits->isDisjoint() ? ir::Disjoint : 0;
  if (!llvm::isa<llvm::OverflowingBinaryOperator>(instruction)) return 0;
  return (instruction.hasNoUnsignedWrap() ? ir::NoUnsignedWrap : 0) |
         (instruction.hasNoSignedWrap() ? ir::NoSignedWrap : 0);
}

// LLVM has made loops of these, unless they are vectors or in a function that must not be optimised.
bool is_long_division(const llvm::Instruction& instruction) {
  if (!instruction.isIntDivRem() || instruction.getType()->getScalarSizeInBits() <= 64) return false;
  const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
  const bool is_signed = instruction.getOpcode() == Opcode::SDiv || instruction.getOpcode() == Opcode::SRem;
  return divisor == nullptr || !(is_signed ? divisor->getValue().abs() : divisor->getValue()).isPowerOf2();
}

u16 float_flags(Op op, const llvm::Instruction& instruction) {
  const auto* math = llvm::dyn_cast<llvm::FPMathOperator>(&instruction);
  if (math == nullptr) return 0;
  u16 flags = (math->hasAllowContract() ? ir::Contract : 0) | (math->hasNoNaNs() ? ir::NoNans : 0);
  if (op != Op::FDiv && op != Op::FSqrt) return flags;
  if (math->hasApproxFunc()) flags |= ir::Approximate;
  return math->getFPAccuracy() >= 2.5F ? flags | ir::Relaxed : flags;
}

bool has_packed_form(Op op, Type type) {
  return type.bits() < 64 && (op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::Fma || op == Op::FNeg);
}

// A product that may be fused into `sum`, perhaps through a negation. One from another block stays there, since it
// may have been hoisted out of a loop.
const llvm::Instruction* fusable_product(const llvm::Value* operand, const llvm::Instruction& sum, bool& negated) {
  const auto* product = llvm::dyn_cast<llvm::Instruction>(operand);
  negated = product != nullptr && product->getOpcode() == Opcode::FNeg;
  if (negated) product = llvm::dyn_cast<llvm::Instruction>(product->getOperand(0));
  const bool fuses = product != nullptr && product->getOpcode() == Opcode::FMul && product->hasAllowContract() &&
                     product->getParent() == sum.getParent();
  return fuses ? product : nullptr;
}

bool is_segment(AddressSpace space) { return space == AddressSpace::Lds || space == AddressSpace::Private; }

}  // namespace

IntPredicate predicate_of(llvm::CmpInst::Predicate predicate) {
  using enum IntPredicate;
  static constexpr IntPredicate kInLlvmOrder[] = {Eq, Ne, UGt, UGe, ULt, ULe, SGt, SGe, SLt, SLe};
  return kInLlvmOrder[predicate - llvm::CmpInst::FIRST_ICMP_PREDICATE];
}

// LLVM's predicates are sets too, with the bits in another order.
u32 relations_of(llvm::CmpInst::Predicate predicate) {
  const auto has = [&](u32 theirs, u32 ours) { return (predicate & theirs) != 0 ? ours : 0; };
  return has(llvm::CmpInst::FCMP_OEQ, ir::Equal) | has(llvm::CmpInst::FCMP_OGT, ir::Greater) |
         has(llvm::CmpInst::FCMP_OLT, ir::Less) | has(llvm::CmpInst::FCMP_UNO, ir::Unordered);
}

Values FunctionImporter::import_arithmetic(const llvm::Instruction& instruction) {
  const llvm::SmallVector<const llvm::Value*, 3> operands(instruction.operand_values());
  if (const auto op = integer_op(instruction.getOpcode())) {
    if (is_long_division(instruction)) refuse("this division of " + text_of(*instruction.getType()));
    return each_integer(operands,
                        [&](Integers x) { return binary(*op, x[0], x[1], integer_flags(instruction)).limbs; });
  }
  const auto predicate = [&] { return llvm::cast<llvm::CmpInst>(instruction).getPredicate(); };
  switch (instruction.getOpcode()) {
    case Opcode::FAdd:
    case Opcode::FSub:
      if (auto fused = fused_multiply_add(instruction)) return *fused;
      return float_operation(instruction.getOpcode() == Opcode::FAdd ? Op::FAdd : Op::FSub, instruction, operands);
    case Opcode::FMul: return float_operation(Op::FMul, instruction, operands);
    case Opcode::FDiv: return float_operation(Op::FDiv, instruction, operands);
    case Opcode::FNeg: return float_operation(Op::FNeg, instruction, operands);
    case Opcode::FRem:  // Right only while the quotient is small. Unless `afn` allows that, it is a call by now.
      return each_scalar(operands, [](const Values& x) {
        return fma(-float_machine("v_trunc", {binary(Op::FDiv, x[0], x[1])}), x[1], x[0]);
      });
    case Opcode::ICmp:
      return each_integer(operands, [&](Integers x) { return Values{compare(predicate_of(predicate()), x[0], x[1])}; });
    case Opcode::FCmp:
      return each_scalar(operands,
                         [&](const Values& x) { return compare_floats(relations_of(predicate()), x[0], x[1]); });
    case Opcode::Select: {
      const Values conditions = parts(operands[0]);
      Values result = parts(operands[1]);
      const Values others = parts(operands[2]);
      for (size_t i = 0; i < result.size(); ++i) {
        result[i] = select(conditions[i * conditions.size() / result.size()], result[i], others[i]);
      }
      return result;
    }
    case Opcode::Freeze: {
      Values result = parts(operands[0]);
      for (Value& part : result) part = part.instr().op == Op::Undef ? emitter_.number(part.type(), 0) : part;
      return result;
    }
    default: refuse(fmt::format("the instruction {}", instruction.getOpcodeName()));
  }
}

Values FunctionImporter::float_operation(Op op, const llvm::Instruction& instruction, Operands operands) {
  llvm::SmallVector<Values, 3> all;
  for (const llvm::Value* operand : operands) all.push_back(operand_parts(operand));
  return packed(op, all, float_flags(op, instruction));
}

// Takes the elements in pairs where the hardware can.
Values FunctionImporter::packed(Op op, llvm::ArrayRef<Values> operands, u16 flags) {
  const size_t count = operands[0].size();
  const size_t step = has_packed_form(op, operands[0][0].type()) ? 2 : 1;
  Values result;
  for (size_t i = 0; i < count; i += step) {
    Values inputs;
    for (const Values& operand : operands)
      inputs.push_back(build(std::span(operand).subspan(i, std::min(step, count - i))));
    result.append(elements_of(emitter_.make({.op = op, .type = inputs[0].type(), .flags = flags}, inputs)));
  }
  return result;
}

// An Fma costs what an FAdd does, so it pays even when the product has other uses.
std::optional<Values> FunctionImporter::fused_multiply_add(const llvm::Instruction& sum) {
  if (!sum.hasAllowContract()) return std::nullopt;
  std::array<bool, 2> negated = {};
  const std::array products = {fusable_product(sum.getOperand(0), sum, negated[0]),
                               fusable_product(sum.getOperand(1), sum, negated[1])};
  const bool take_second =
      products[0] == nullptr || (products[1] != nullptr && products[1]->getNumUses() < products[0]->getNumUses());
  const llvm::Instruction* product = products[take_second];
  if (product == nullptr) return std::nullopt;

  const bool subtracts = sum.getOpcode() == Opcode::FSub;
  Values factor = operand_parts(product->getOperand(0));
  Values addend = operand_parts(sum.getOperand(take_second ? 0 : 1));
  if (negated[take_second] != (subtracts && take_second)) factor = packed(Op::FNeg, {factor}, 0);
  if (subtracts && !take_second) addend = packed(Op::FNeg, {addend}, 0);
  return packed(Op::Fma, {factor, operand_parts(product->getOperand(1)), addend}, float_flags(Op::Fma, sum));
}

Values FunctionImporter::import_cast(u32 opcode, const llvm::Value* operand, llvm::Type* type) {
  if (opcode == Opcode::BitCast) return from_bits(bits_of(parts(operand), operand->getType()), 0, type);
  const Type to = types_of(type->getScalarType()).front();
  const u32 bits = layout_.getTypeSizeInBits(type->getScalarType());
  const bool is_signed = opcode == Opcode::SExt || opcode == Opcode::FPToSI || opcode == Opcode::SIToFP;
  return each_integer({operand}, [&](Integers elements) -> Values {
    const Integer& x = elements[0];
    switch (opcode) {
      case Opcode::FPTrunc:
      case Opcode::FPExt: return {resize(x.low(), to)};
      case Opcode::FPToUI:
      case Opcode::FPToSI: {
        if (bits > 64) refuse("a conversion to " + text_of(*type));
        const Value whole = convert(is_signed ? Op::FpToS : Op::FpToU, x.low(), bits > 32 ? ir::kI64 : ir::kI32,
                                    is_signed ? ir::NoSignedWrap : ir::NoUnsignedWrap);
        return resize(Integer(whole), bits).limbs;
      }
      case Opcode::UIToFP:
      case Opcode::SIToFP:
        if (x.bits > 64) refuse("a conversion from " + text_of(*operand->getType()));
        if (x.bits == 1) return {select(x.low(), emitter_.number(to, is_signed ? -1 : 1), 0)};
        return {convert(is_signed ? Op::SToFp : Op::UToFp, resize(x, x.bits > 32 ? 64 : 32, is_signed).low(), to)};
      case Opcode::AddrSpaceCast:
        return {cast_address(*operand, x.low(), static_cast<AddressSpace>(type->getPointerAddressSpace()))};
      default: return resize(x, bits, is_signed).limbs;
    }
  });
}

// A flat address of LDS or private memory has the aperture for its high word. Their null is all ones.
Value FunctionImporter::cast_address(const llvm::Value& pointer, Value address, AddressSpace to) {
  const AddressSpace from = space_of(pointer);
  if (from > AddressSpace::Private || to > AddressSpace::Private) refuse("a cast of a buffer descriptor");
  if (!is_segment(from) && !is_segment(to)) return address;
  if (is_segment(from) == is_segment(to)) refuse("a cast between LDS and private memory");
  const bool is_object = pointer.getType()->isPointerTy() &&
                         llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(pointer.stripInBoundsOffsets());
  if (is_segment(to)) return is_object ? low_half(address) : select(address != 0, low_half(address), -1);
  const Value flat =
      join(address, special(from == AddressSpace::Lds ? ir::Special::SharedAperture : ir::Special::PrivateAperture));
  return is_object ? flat : select(address != -1, flat, 0);
}

Values FunctionImporter::import_member_access(const llvm::Instruction& instruction) {
  const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction);
  llvm::Type* type = instruction.getOperand(0)->getType();
  size_t first = 0;
  for (const u32 index :
       insert != nullptr ? insert->getIndices() : llvm::cast<llvm::ExtractValueInst>(instruction).getIndices()) {
    if (type->isArrayTy()) {
      type = type->getArrayElementType();
      first += index * types_of(type).size();
      continue;
    }
    for (llvm::Type* member : type->subtypes().take_front(index)) first += types_of(member).size();
    type = type->getStructElementType(index);
  }
  Values whole = parts(instruction.getOperand(0));
  if (insert == nullptr) return {whole.begin() + first, whole.begin() + first + types_of(type).size()};
  llvm::copy(parts(insert->getInsertedValueOperand()), whole.begin() + first);
  return whole;
}

// A variable index selects among all the elements; a constant one folds the selects away.
Values FunctionImporter::import_element_access(const llvm::Instruction& instruction) {
  Values whole = parts(instruction.getOperand(0));
  const size_t width = types_of(instruction.getType()->getScalarType()).size();
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    whole.append(parts(shuffle->getOperand(1)));
    Values result;
    for (const int source : shuffle->getShuffleMask()) {
      if (source < 0) {
        result.append(parts(llvm::PoisonValue::get(instruction.getType()->getScalarType())));
      } else {
        result.append(whole.begin() + source * width, whole.begin() + (source + 1) * width);
      }
    }
    return result;
  }
  const bool inserts = llvm::isa<llvm::InsertElementInst>(instruction);
  const Value index = resize(scalar(instruction.getOperand(inserts ? 2 : 1)), ir::kI32);
  Values element = inserts ? parts(instruction.getOperand(1)) : Values(whole.begin(), whole.begin() + width);
  for (size_t i = inserts ? 0 : width; i < whole.size(); ++i) {
    const Value chosen = index == i / width;
    Value& into = inserts ? whole[i] : element[i % width];
    into = select(chosen, inserts ? element[i % width] : whole[i], into);
  }
  return inserts ? whole : element;
}

}  // namespace lanewise::codegen::frontend
