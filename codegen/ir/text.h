// The IR's text form (.lir). What is printed parses back to the same module; codegen/README.md shows the syntax.
#pragma once

#include <string>
#include <string_view>

#include "codegen/ir/function.h"

namespace lanewise::codegen::ir {

std::string print(const Module& module);

// For messages: a type, a block's label and an instruction as `print` shows them. The last two take linear time.
std::string print(Type type);
std::string print(const Function& function, BlockId block);
std::string print(const Function& function, ValueId id);

// Checks the syntax only; analysis::verify checks the rest. `file` is for messages. An instruction with no `!loc` is
// given its own place in `file`.
Module parse(std::string_view text, std::string_view file);

}  // namespace lanewise::codegen::ir
