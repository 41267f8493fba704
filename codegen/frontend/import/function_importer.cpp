#include "codegen/frontend/import/function_importer.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;

// Each part is a value of ours, so a huge aggregate held whole would take as long to compile as it has members.
constexpr u64 kMostParts = 1 << 16;

constexpr u32 kBufferDescriptorSpace = 8;

u32 element_count(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

u32 denormal_field(const llvm::Function& function, const llvm::fltSemantics& format) {
  const llvm::DenormalMode mode = function.getDenormalMode(format);
  return (mode.inputsAreZero() ? 0 : 1) | (mode.outputsAreZero() ? 0 : 2);
}

u32 mode_of(const llvm::Function& function) {
  const auto unless_off = [&](const char* name, u32 bit) {
    return function.getFnAttribute(name).getValueAsString() == "false" ? 0 : bit;
  };
  return denormal_field(function, llvm::APFloat::IEEEsingle()) << 4 |
         denormal_field(function, llvm::APFloat::IEEEdouble()) << 6 |
         unless_off("amdgpu-dx10-clamp", isa::kModeDx10Clamp) | unless_off("amdgpu-ieee", isa::kModeIeee);
}

}  // namespace

FunctionImporter::FunctionImporter(ModuleImporter& module, llvm::Function& source, ir::Function& function)
    : module_(module),
      source_(source),
      layout_(source.getDataLayout()),
      function_(function),
      facts_(source),
      emitter_(function, {}),
      prologue_(function, function.add_block()),
      current_(&source.getEntryBlock().front()) {
  function.layout.clear();
}

void FunctionImporter::run() {
  function_.name = source_.getName();
  function_.mode = mode_of(source_);
  function_.dynamic_mode = module_.sets_mode || source_.hasFnAttribute(llvm::Attribute::StrictFP);
  if (is_kernel(source_)) function_.kernel = interface_of(module_.unit, source_, module_.lds);
  if (const llvm::DISubprogram* definition = source_.getSubprogram()) {
    prologue_.location = module_.location_of(
        llvm::DILocation::get(source_.getContext(), definition->getLine(), 0, source_.getSubprogram()));
  }

  // Every block comes after those that dominate it, so only a phi can use a value that is not yet imported.
  const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&source_);
  for (const llvm::BasicBlock* block : order) blocks_[block] = function_.add_block(block->getName().str());
  emitter_.move_to(function_.entry());
  emitter_.location = prologue_.location;
  is_kernel(source_) ? load_kernel_arguments() : receive_arguments();
  for (const llvm::BasicBlock* block : order) {
    emitter_.move_to(blocks_[block]);
    for (const llvm::PHINode& phi : block->phis()) {
      current_ = &phi;
      emitter_.location = module_.location_of(phi.getDebugLoc().get());
      for (const Type type : types_of(phi.getType())) values_[&phi].push_back(emitter_.make(Op::Phi, type));
    }
  }
  for (const llvm::BasicBlock* block : order) import_block(*block);

  const std::vector<ir::ValueId> prologue = std::exchange(function_[prologue_.block()].instrs, {});
  for (const ir::ValueId id : prologue) function_[id].parent = function_.entry();
  std::vector<ir::ValueId>& entry = function_[function_.entry()].instrs;
  entry.insert(entry.begin(), prologue.begin(), prologue.end());
  name_variables();
}

void FunctionImporter::refuse(std::string_view what) const {
  module_.unit.refuse(*current_, "{} is not supported", what);
}

void FunctionImporter::import_block(const llvm::BasicBlock& block) {
  emitter_.move_to(blocks_[&block]);
  for (const llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
    current_ = &instruction;
    emitter_.location = module_.location_of(instruction.getDebugLoc().get());
    if (instruction.isTerminator()) {
      feed_phis(block);
      import_terminator(instruction);
    } else {
      Values result = computes_with_bfloat(instruction) ? import_bfloat(instruction) : import_instruction(instruction);
      values_[&instruction] = std::move(result);
    }
  }
}

// LLVM searches the phi's entries, which would make a wide join quadratic.
const llvm::Value* FunctionImporter::incoming_value(const llvm::PHINode& phi, const llvm::BasicBlock& from) {
  constexpr u32 kWideJoin = 32;
  if (phi.getNumIncomingValues() < kWideJoin) return phi.getIncomingValueForBlock(&from);
  if (!wide_phi_entries_.contains({&phi, &from})) {
    for (const llvm::Use& entry : phi.incoming_values()) wide_phi_entries_[{&phi, phi.getIncomingBlock(entry)}] = entry;
  }
  return wide_phi_entries_.lookup({&phi, &from});
}

void FunctionImporter::feed_phis(const llvm::BasicBlock& block) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> seen;
  for (const llvm::BasicBlock* successor : llvm::successors(&block)) {
    if (!seen.insert(successor).second) continue;
    for (const llvm::PHINode& phi : successor->phis()) {
      const Values incoming = parts(incoming_value(phi, block));
      for (const auto [part, value] : llvm::zip_equal(values_[&phi], incoming)) {
        function_[part.id].operands.push_back(value.id);
        function_[part.id].blocks.push_back(emitter_.block());
      }
    }
  }
}

void FunctionImporter::import_terminator(const llvm::Instruction& terminator) {
  ir::Instr instr;
  Values operands;
  for (const llvm::BasicBlock* successor : llvm::successors(&terminator)) instr.blocks.push_back(blocks_[successor]);
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    if (instr.blocks.front() == instr.blocks.back()) instr.blocks.resize(1);
    instr.op = instr.blocks.size() == 1 ? Op::Jump : Op::Branch;
    if (instr.op == Op::Branch) operands = parts(branch->getCondition());
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    const u32 bits = choice->getCondition()->getType()->getIntegerBitWidth();
    if (bits > 64) refuse(fmt::format("a switch on {} bits", bits));
    const Type type = limb_type(std::max(bits, 32U));
    instr.op = Op::Switch;
    operands.push_back(resize(scalar(choice->getCondition()), type));
    for (const auto& option : choice->cases()) operands.push_back(resize(scalar(option.getCaseValue()), type));
  } else if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&terminator)) {
    instr.op = Op::Return;
    if (exit->getReturnValue() != nullptr) operands = give_result(exit->getReturnValue());
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    instr.op = Op::Unreachable;
  } else {
    refuse(fmt::format("the instruction {}", terminator.getOpcodeName()));
  }
  emitter_.make(std::move(instr), operands);
}

void FunctionImporter::name_variables() {
  for (const llvm::Instruction& instruction : llvm::instructions(source_)) {
    for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      const llvm::StringRef name = record.getVariable()->getName();
      if (name.empty() || record.isAddressOfVariable() || record.isKillLocation() || record.hasArgList() ||
          record.getExpression()->isComplex() || is_library_location(*record.getDebugLoc().get())) {
        continue;
      }
      for (const Value part : values_.lookup(record.getVariableLocationOp(0))) {
        ir::Instr& instr = function_[part.id];
        if (instr.parent && instr.variable == 0) instr.variable = module_.variable_named(name);
      }
    }
  }
}

Values FunctionImporter::import_instruction(const llvm::Instruction& instruction) {
  using Opcode = llvm::Instruction;
  if (instruction.isCast())
    return import_cast(instruction.getOpcode(), instruction.getOperand(0), instruction.getType());
  switch (instruction.getOpcode()) {
    case Opcode::Call: return import_call(llvm::cast<llvm::CallInst>(instruction));
    case Opcode::GetElementPtr: return import_address(llvm::cast<llvm::GetElementPtrInst>(instruction));
    case Opcode::Alloca: return {allocate(llvm::cast<llvm::AllocaInst>(instruction))};
    case Opcode::Load:
    case Opcode::Store:
    case Opcode::Fence:
    case Opcode::AtomicRMW:
    case Opcode::AtomicCmpXchg: return import_memory(instruction);
    case Opcode::ExtractValue:
    case Opcode::InsertValue: return import_member_access(instruction);
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
    case Opcode::ShuffleVector: return import_element_access(instruction);
    default: return import_arithmetic(instruction);
  }
}

FunctionImporter::Types FunctionImporter::types_of(llvm::Type* type) const {
  if (type->isVoidTy()) return {};
  if (type->isIntegerTy()) return Types(limb_count(type->getIntegerBitWidth()), limb_type(type->getIntegerBitWidth()));
  if (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) return {ir::float_type(type->getScalarSizeInBits())};
  if (type->isBFloatTy()) return {ir::kI16};
  if (type->isPointerTy() && type->getPointerAddressSpace() == kBufferDescriptorSpace) return {ir::kI64, ir::kI64};
  if (type->isPointerTy() && type->getPointerAddressSpace() != 2 && type->getPointerAddressSpace() <= 5) {
    return {ir::int_type(layout_.getPointerTypeSizeInBits(type))};
  }
  Types types;
  if (type->isStructTy()) {
    for (llvm::Type* member : type->subtypes()) types.append(types_of(member));
    return types;
  }
  if (!type->isArrayTy() && !llvm::isa<llvm::FixedVectorType>(type)) refuse("the type " + text_of(*type));
  const Types element = types_of(type->getContainedType(0));
  const u64 count = type->isArrayTy() ? type->getArrayNumElements() : element_count(type);
  if (count > kMostParts || count * element.size() > kMostParts) refuse("a value as large as " + text_of(*type));
  for (u64 i = 0; i < count; ++i) types.append(element);
  return types;
}

Values FunctionImporter::parts(const llvm::Value* value) {
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return constant_parts(*constant);
  const auto found = values_.find(value);
  if (found == values_.end()) refuse("the operand " + text_of(*value));
  return found->second;
}

Values FunctionImporter::constant_parts(const llvm::Constant& constant) {
  const Types types = types_of(constant.getType());
  Values result;
  if (llvm::isa<llvm::UndefValue>(constant)) {
    // An odd width promises zeros above it.
    const u32 bits = constant.getType()->getScalarSizeInBits();
    const bool is_odd = constant.getType()->isAggregateType() || (bits != 0 && bits != limb_type(bits).bits());
    for (const Type type : types)
      result.push_back(is_odd && type.is_int() ? emitter_.number(type, 0) : emitter_.undef(type));
  } else if (constant.isNullValue()) {
    for (const Type type : types) result.push_back(emitter_.number(type, 0));
  } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    for (size_t i = 0; i < types.size(); ++i)
      result.push_back(emitter_.number(types[i], integer->getValue().getRawData()[i]));
  } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    result.push_back(emitter_.value(emitter_.constant(types[0], real->getValueAPF().bitcastToAPInt().getZExtValue())));
  } else if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
    result.push_back(global_address(*global));
  } else if (const auto* formula = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    const llvm::unique_value instruction(formula->getAsInstruction());
    result = import_instruction(llvm::cast<llvm::Instruction>(*instruction));
  } else {
    for (u32 i = 0; constant.getAggregateElement(i) != nullptr; ++i)
      result.append(parts(constant.getAggregateElement(i)));
    if (result.size() != types.size()) refuse("the constant " + text_of(constant));
  }
  return result;
}

Value FunctionImporter::global_address(const llvm::GlobalValue& global) {
  if (const auto* alias = llvm::dyn_cast<llvm::GlobalAlias>(&global)) return scalar(alias->getAliasee());
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  if (variable != nullptr && space_of(global) == ir::AddressSpace::Lds) {
    return emitter_.number(ir::kI32, module_.lds.address(*variable, source_));
  }
  const std::optional<u32> index = module_.index_of(global);
  if (!index) module_.unit.refuse(*current_, "{} is not defined in device memory", source_name(global));
  if (variable == nullptr) return emitter_.make(Op::FunctionAddress, ir::kI64, {}, *index);
  return input(Op::SymbolAddress, ir::kI64, *index);
}

Value FunctionImporter::input(Op op, Type type, u64 imm) {
  ir::ValueId& id = inputs_[{op, imm}];
  if (!id) id = prologue_.make(op, type, {}, imm).id;
  return emitter_.value(id);
}

Value FunctionImporter::special(ir::Special which) {
  const bool is_wide = which >= ir::Special::KernargPointer && which <= ir::Special::DispatchId;
  return input(Op::Special, is_wide ? ir::kI64 : ir::kI32, static_cast<u64>(which));
}

BitString FunctionImporter::bits_of(const Values& values, llvm::Type* type) const {
  const u32 bits = layout_.getTypeSizeInBits(type->getScalarType());
  BitString string;
  for (const Value* next = values.begin(); next != values.end(); next += limb_count(bits)) {
    string.append(Integer(Values(next, next + limb_count(bits)), bits));
  }
  return string;
}

Values FunctionImporter::from_bits(const BitString& bits, u32 offset, llvm::Type* type) const {
  const u32 width = layout_.getTypeSizeInBits(type->getScalarType());
  const Type part = types_of(type->getScalarType()).front();
  Values result;
  for (u32 i = 0; i < element_count(type); ++i, offset += width) {
    result.append(part.is_int() ? bits.integer(offset, width).limbs : Values{bits.slice(offset, width, part)});
  }
  return result;
}

Values FunctionImporter::each_integer(Operands operands, llvm::function_ref<Values(Integers)> apply) {
  llvm::SmallVector<Values, 3> all;
  u32 count = 1;
  for (const llvm::Value* operand : operands) {
    all.push_back(operand_parts(operand));
    count = std::max(count, element_count(operand->getType()));
  }
  Values result;
  for (u32 i = 0; i < count; ++i) {
    llvm::SmallVector<Integer, 3> elements;
    for (const auto [operand, values] : llvm::zip_equal(operands, all)) {
      const u32 bits = layout_.getTypeSizeInBits(operand->getType()->getScalarType());
      const Value* first = values.begin() + (operand->getType()->isVectorTy() ? i * limb_count(bits) : 0);
      elements.emplace_back(Values(first, first + limb_count(bits)), bits);
    }
    result.append(apply(elements));
  }
  return result;
}

Values FunctionImporter::each_scalar(Operands operands, llvm::function_ref<Value(const Values&)> apply) {
  return each_integer(operands, [&](Integers elements) {
    Values scalars;
    for (const Integer& element : elements) scalars.push_back(element.low());
    return Values{apply(scalars)};
  });
}

}  // namespace lanewise::codegen::frontend
