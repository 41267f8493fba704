#pragma once

#include <functional>
#include <string>

#include "isa/error.h"

namespace lanewise {

// The message with which `action` refuses its input.
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return (error.kind() == Error::Kind::BadInput ? "" : "(not as bad input) ") + std::string(error.what());
  }
  return "(accepted)";
}

}  // namespace lanewise
