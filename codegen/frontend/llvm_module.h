// Device code as LLVM IR, linked and optimised, ready for either backend. Keeps LLVM's IR headers from its users.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/ir/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen::frontend {

// In Options::disable, leaves the code as it was written: for IR whose very shape is the point.
inline constexpr std::string_view kOptimizePass = "llvm-optimize";

struct LlvmUnit;

class LlvmModule {
 public:
  // `code` is bitcode or text, and `name` is for messages.
  LlvmModule(std::string_view code, std::string_view name, const isa::Target& target, const Options& options);
  ~LlvmModule();

  // Either of these uses the module up.
  ir::Module import();
  std::vector<u8> run_llvm_backend(std::string* assembly);

 private:
  std::unique_ptr<LlvmUnit> unit_;
};

}  // namespace lanewise::codegen::frontend
