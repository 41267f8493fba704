#include "sim/runtime/refusal.h"

#include "isa/error.h"

namespace lanewise::runtime {

void throw_refusal(int code, fmt::string_view format, fmt::format_args args) {
  throw Refusal(code, fmt::vformat(format, args));
}

void refusing_with(int code, llvm::function_ref<void()> step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Internal) throw;
    throw Refusal(code, error.what());
  }
}

}  // namespace lanewise::runtime
