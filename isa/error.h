// The one exception type. Its message says where, what, and what would work.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace lanewise {

class Error : public std::runtime_error {
 public:
  enum class Kind {
    BadInput,  // Malformed or unsupported input.
    Fault,     // The simulated program went wrong.
    Internal,  // Lanewise broke one of its own invariants.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }
  int exit_status() const { return kind_ == Kind::BadInput ? 2 : 1; }

 private:
  Kind kind_;
};

[[noreturn]] void throw_error(Error::Kind kind, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::BadInput, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fault(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::Fault, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void internal_error(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::Internal, format, fmt::make_format_args(args...));
}

}  // namespace lanewise
