// Instructions as text, in the syntax of LLVM's assembler.
#pragma once

#include <string>
#include <string_view>

#include "isa/instruction.h"

namespace lanewise::isa {

// Text to print in place of numbers, where it is not empty.
struct Symbolic {
  std::string_view label;    // A branch's target.
  std::string_view literal;  // An expression such as "table@rel32@lo+4".
};

std::string print(const Instruction& instruction, const Symbolic& symbolic = {});

// A register or tuple: "v3", "s[4:7]", "vcc".
std::string register_name(Operand first, u32 dwords = 1);

}  // namespace lanewise::isa
