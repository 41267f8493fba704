// How a HIP or OpenCL call fails in a way that the program may handle. Any other exception ends the process.
#pragma once

#include <fmt/core.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <stdexcept>
#include <string>

namespace lanewise::runtime {

// The reason goes to stderr. It is empty for what programs ask in order to hear "no".
class Refusal : public std::runtime_error {
 public:
  Refusal(int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  int code() const { return code_; }
  std::string reason() const { return what(); }

 private:
  int code_;
};

[[noreturn]] void throw_refusal(int code, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void refuse(int code, fmt::format_string<Args...> format, Args&&... args) {
  throw_refusal(code, format, fmt::make_format_args(args...));
}

// Turns an Error from `step` into a refusal.
void refusing_with(int code, llvm::function_ref<void()> step);

}  // namespace lanewise::runtime
