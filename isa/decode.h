// From machine code to an Instruction.
#pragma once

#include <span>

#include "isa/instruction.h"

namespace lanewise::isa {

struct Decoded {
  Instruction instruction;
  u32 bytes = 0;
};

// Decodes the instruction at the start of `code`. Anything unknown, illegal or cut short is bad input, and the message
// names the format, the opcode and the words. So every register of a decoded instruction lies within its file.
Decoded decode(std::span<const u8> code);

}  // namespace lanewise::isa
