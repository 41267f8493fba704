// The IR's text form (.lir). What is printed parses back to the same module; codegen/README.md shows the syntax.
#pragma once

#include <string>
#include <string_view>

#include "codegen/ir/function.h"

namespace lanewise::codegen::ir {

std::string print(const Module& module);

// For messages: a type, and an instruction as the module's text shows it, which takes linear time.
std::string print(Type type);
std::string print(const Module& module, const Function& function, ValueId id);

// Checks the syntax only; analysis::verify checks the rest. Unless the text names source files of its own, each
// instruction's location is its line in `file`.
Module parse(std::string_view text, std::string_view file);

}  // namespace lanewise::codegen::ir
