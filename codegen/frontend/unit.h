// What the steps of the frontend share: one LLVM module and what it is compiled for.
#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <functional>
#include <memory>
#include <string>

#include "codegen/ir/function.h"
#include "codegen/options.h"
#include "isa/error.h"
#include "isa/target.h"

namespace llvm {
class TargetMachine;
}

namespace lanewise::codegen::frontend {

struct LlvmUnit {
  LlvmUnit(std::string_view name, const isa::Target& target, Options options);
  ~LlvmUnit();

  std::string name;
  isa::Target target;
  Options options;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::string first_error;  // Of those that LLVM has reported.

  std::unique_ptr<llvm::Module> parse(std::string_view code, std::string_view code_name) const;

  // Runs LLVM code, and turns any error of its own into ours, even one that would end the process.
  void guard(const std::function<void()>& work);
  void run_passes(const char* pipeline);

  // "file:line", or failing that the module and the function.
  std::string place_of(const llvm::Instruction& instruction) const;

  template <class... Args>
  [[noreturn]] void refuse(const llvm::Instruction& at, fmt::format_string<Args...> format, Args&&... args) const {
    bad_input("{}: {}", place_of(at), fmt::format(format, std::forward<Args>(args)...));
  }
};

inline bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

std::vector<llvm::CallBase*> calls_of(llvm::Function& function);
std::string source_name(const llvm::Value& value);  // Demangled.
bool flushes_denormals(const llvm::Function& function, const llvm::fltSemantics& format);

// The numbers in an attribute such as "amdgpu-waves-per-eu"="2,4".
u32 attribute_number(const llvm::Function& function, llvm::StringRef attribute, u32 index, u32 otherwise);
u32 max_group_size(const llvm::Function& kernel);

// Whether a location is in a header of the system's or ours.
bool is_library_location(const llvm::DILocation& location);

// The steps, in order. Each is in the file of its name, but for the last, which is the folder import/.
void link_libraries(LlvmUnit& unit);
void optimize(LlvmUnit& unit);
std::vector<u8> llvm_backend(LlvmUnit& unit, std::string* assembly);
void prepare_import(LlvmUnit& unit);
ir::Module import_module(LlvmUnit& unit);

}  // namespace lanewise::codegen::frontend
