#include "codegen/frontend/import/module_importer.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>

#include "codegen/frontend/dynamic_allocas.h"
#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr u64 kLargestVariable = u64{1} << 31;

bool writes_mode(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return false;
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand())) {
    return llvm::StringRef(assembly->getAsmString()).contains_insensitive("s_setreg");
  }
  if (call->getIntrinsicID() == llvm::Intrinsic::set_rounding) return true;
  return call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_setreg &&
         (llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue() & 63) == isa::kHwRegMode;
}

bool is_in_image(const llvm::GlobalVariable& variable) {
  const ir::AddressSpace space = space_of(variable);
  return variable.hasInitializer() && !variable.getName().starts_with("llvm.") &&
         (space == ir::AddressSpace::Global || space == ir::AddressSpace::Constant || space == ir::AddressSpace::Flat);
}

void write_bits(const llvm::APInt& bits, u64 offset, ir::Variable& variable) {
  llvm::StoreIntToMemory(bits, &variable.initial[offset], ceil_div(bits.getBitWidth(), 8));
}

bool has_packed_elements(const llvm::Type& type) { return type.isVectorTy() && type.getScalarSizeInBits() % 8 != 0; }

// The bits of a vector of booleans, or of a pointer that is only a number, as the offsets in a virtual table are.
const llvm::ConstantInt* as_plain_number(const llvm::Constant& constant, const llvm::DataLayout& layout) {
  llvm::Type* type = constant.getType();
  if (llvm::Operator::getOpcode(&constant) != llvm::Instruction::IntToPtr && !has_packed_elements(*type))
    return nullptr;
  return llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldCastOperand(
      type->isPointerTy() ? llvm::Instruction::PtrToInt : llvm::Instruction::BitCast,
      const_cast<llvm::Constant*>(&constant),
      llvm::IntegerType::get(type->getContext(), layout.getTypeSizeInBits(type)), layout));
}

}  // namespace

bool makes_calls(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->isInlineAsm()) return false;
    return call->getCalledFunction() == nullptr || !call->getCalledFunction()->isDeclaration();
  });
}

ir::Module import_module(LlvmUnit& unit) {
  lower_dynamic_allocas(unit);
  return ModuleImporter(unit).run();
}

ir::Module ModuleImporter::run() {
  llvm::Module& source = *unit.module;
  for (const char* list : {"llvm.global_ctors", "llvm.global_dtors"}) {
    const llvm::GlobalVariable* entries = source.getNamedGlobal(list);
    if (entries != nullptr && entries->hasInitializer() && !entries->getInitializer()->isNullValue()) {
      bad_input("{}: device variables with constructors or destructors are not supported", unit.name);
    }
  }
  const auto functions = llvm::make_filter_range(source, [](const llvm::Function& f) { return !f.isDeclaration(); });
  const auto variables = llvm::make_filter_range(source.globals(), is_in_image);
  u32 count = 0;
  for (llvm::Function& function : functions) {
    if (!function.hasName()) function.setName("function");
    indices_[&function] = count++;
    sets_mode |= llvm::any_of(llvm::instructions(function), writes_mode);
  }
  count = 0;
  for (llvm::GlobalVariable& variable : variables) {
    if (!variable.hasName()) variable.setName("variable");
    indices_[&variable] = count++;
  }

  module_.files.push_back(unit.name);
  files_[unit.name] = 0;
  for (const llvm::GlobalVariable& variable : variables) module_.variables.push_back(import_variable(variable));
  for (llvm::Function& function : functions) FunctionImporter(*this, function, module_.functions.emplace_back()).run();
  if (const llvm::NamedMDNode* formats = source.getNamedMetadata("llvm.printf.fmts")) {
    for (const llvm::MDNode* format : formats->operands()) {
      const auto* text = format->getNumOperands() > 0 ? llvm::dyn_cast<llvm::MDString>(format->getOperand(0)) : nullptr;
      if (text != nullptr) module_.printf_formats.push_back(text->getString().str());
    }
  }
  return std::move(module_);
}

std::optional<u32> ModuleImporter::index_of(const llvm::GlobalValue& global) const {
  const auto found = indices_.find(&global);
  return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

ir::SourceLocation ModuleImporter::location_of(const llvm::DILocation* location) {
  if (location == nullptr || location->getLine() == 0) return {};
  const auto [file, is_new] = files_.try_emplace(location->getFilename(), module_.files.size());
  if (is_new) module_.files.push_back(location->getFilename().str());
  return {.line = location->getLine(),
          .column = static_cast<u16>(location->getColumn()),
          .file = static_cast<u16>(file->second)};
}

u32 ModuleImporter::variable_named(llvm::StringRef name) {
  const auto [entry, is_new] = variable_names_.try_emplace(name, module_.variable_names.size());
  if (is_new) module_.variable_names.push_back(name.str());
  return entry->second;
}

ir::Variable ModuleImporter::import_variable(const llvm::GlobalVariable& variable) const {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const u64 bytes = layout.getTypeAllocSize(variable.getValueType());
  if (bytes > kLargestVariable) {
    bad_input("{}: the device variable {} takes {} bytes; the most is {}", unit.name, source_name(variable), bytes,
              kLargestVariable);
  }
  ir::Variable result{.name = variable.getName().str(),
                      .initial = std::vector<u8>(bytes),
                      .align = static_cast<u32>(std::max<u64>(layout.getPreferredAlign(&variable).value(), 4)),
                      .is_constant = variable.isConstant() && !variable.isExternallyInitialized()};
  write_constant(*variable.getInitializer(), 0, result);
  return result;
}

void ModuleImporter::write_constant(const llvm::Constant& constant, u64 offset, ir::Variable& variable) const {
  const llvm::DataLayout& layout = unit.module->getDataLayout();
  llvm::Type* type = constant.getType();
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return;
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    write_bits(integer->getValue(), offset, variable);
  } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    write_bits(real->getValueAPF().bitcastToAPInt(), offset, variable);
  } else if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    llvm::copy(data->getRawDataValues(), &variable.initial[offset]);
  } else if (const llvm::ConstantInt* bits = as_plain_number(constant, layout)) {
    write_bits(bits->getValue(), offset, variable);
  } else if (llvm::isa<llvm::ConstantAggregate>(constant) && !has_packed_elements(*type)) {
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    for (u32 i = 0; i < constant.getNumOperands(); ++i) {
      const llvm::Constant& member = *constant.getAggregateElement(i);
      const u64 at = structure != nullptr ? layout.getStructLayout(structure)->getElementOffset(i).getFixedValue()
                                          : i * layout.getTypeAllocSize(member.getType()).getFixedValue();
      write_constant(member, offset + at, variable);
    }
  } else {
    write_pointer(constant, offset, variable);
  }
}

void ModuleImporter::write_pointer(const llvm::Constant& pointer, u64 offset, ir::Variable& variable) const {
  const llvm::DataLayout& layout = unit.module->getDataLayout();
  const llvm::Value* base = &pointer;
  if (const auto* cast = llvm::dyn_cast<llvm::PtrToIntOperator>(base)) base = cast->getPointerOperand();
  const u32 bits = layout.getTypeSizeInBits(pointer.getType());
  if (base->getType()->isPointerTy() && layout.getTypeSizeInBits(base->getType()) == bits) {
    llvm::APInt addend(bits, 0);
    base = base->stripAndAccumulateConstantOffsets(layout, addend, true);
    const auto* global = llvm::dyn_cast<llvm::GlobalValue>(base);
    if (const auto index = global != nullptr ? index_of(*global) : std::nullopt) {
      variable.pointers.push_back(
          {.offset = offset, .to_function = llvm::isa<llvm::Function>(global), .target = *index});
      return write_bits(addend, offset, variable);
    }
    // The null of LDS and of private memory is all ones.
    if (llvm::isa<llvm::ConstantPointerNull>(base))
      return write_bits(bits == 32 ? addend - 1 : addend, offset, variable);
  }
  bad_input("{}: the initial value of {} is not supported: {}", unit.name, variable.name, text_of(pointer));
}

}  // namespace lanewise::codegen::frontend
