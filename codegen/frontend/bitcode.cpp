#include "codegen/frontend/bitcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>

#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {
namespace {

std::string text_at(const llvm::Function& kernel, llvm::StringRef list, u32 index) {
  const llvm::MDNode* node = kernel.getMetadata(list);
  if (node == nullptr || index >= node->getNumOperands()) return "";
  const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(index));
  return text != nullptr ? text->getString().str() : "";
}

u64 number_at(const llvm::MDNode& node, u32 index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

std::string opencl_type_name(const llvm::Type& type, bool is_signed) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    return opencl_type_name(*vector->getElementType(), is_signed) + std::to_string(vector->getNumElements());
  }
  const u32 bits = type.getScalarSizeInBits();
  if (type.isFloatingPointTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return fmt::format("{}{}", is_signed ? "" : "u",
                     bits == 8    ? "char"
                     : bits == 16 ? "short"
                     : bits == 32 ? "int"
                                  : "long");
}

std::string attributes_of(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"}) {
    if (const llvm::MDNode* sizes = kernel.getMetadata(name)) {
      attributes.push_back(
          fmt::format("{}({},{},{})", name, number_at(*sizes, 0), number_at(*sizes, 1), number_at(*sizes, 2)));
    }
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    const llvm::Type& type = *llvm::cast<llvm::ValueAsMetadata>(hint->getOperand(0))->getType();
    attributes.push_back(fmt::format("vec_type_hint({})", opencl_type_name(type, number_at(*hint, 1) != 0)));
  }
  return llvm::join(attributes, " ");
}

}  // namespace

std::string link_bitcode(const std::vector<std::string>& parts, std::string_view name) {
  LlvmUnit unit(name, {}, {});
  std::string linked;
  unit.guard([&] {
    unit.module = unit.parse(parts.at(0), name);
    for (const std::string& part : llvm::drop_begin(parts)) {
      if (llvm::Linker::linkModules(*unit.module, unit.parse(part, name))) return;
    }
    llvm::raw_string_ostream stream(linked);
    llvm::WriteBitcodeToFile(*unit.module, stream);
  });
  return linked;
}

KernelDeclaration declaration_of(std::string_view bitcode, std::string_view kernel) {
  LlvmUnit unit(kernel, {}, {});
  unit.guard([&] { unit.module = unit.parse(bitcode, kernel); });
  const llvm::Function* function = unit.module->getFunction(kernel);
  if (function == nullptr || !is_kernel(*function)) bad_input("the bitcode has no kernel \"{}\"", kernel);

  KernelDeclaration declaration{.attributes = attributes_of(*function)};
  for (u32 i = 0; i < function->arg_size(); ++i) {
    declaration.parameters.push_back({.name = text_at(*function, "kernel_arg_name", i),
                                      .type = text_at(*function, "kernel_arg_type", i),
                                      .type_qualifiers = text_at(*function, "kernel_arg_type_qual", i)});
  }
  return declaration;
}

}  // namespace lanewise::codegen::frontend
