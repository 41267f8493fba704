// LLVM's assembler and disassembler as referees.
#pragma once

#include <string>
#include <vector>

#include "isa/instruction.h"

namespace lanewise::isa {

// What llvm-mc made of one line. If it refused, `bytes` is empty and `text` is its message.
struct McLine {
  std::string text;
  std::vector<u8> bytes;
};

std::vector<McLine> llvm_assemble(const std::vector<std::string>& lines);
std::vector<McLine> llvm_disassemble(const std::vector<std::vector<u8>>& instructions);
// In no set order, and without a line for what is refused.
std::vector<McLine> llvm_disassemble_valid(const std::vector<std::vector<u8>>& instructions);

// Each line through LLVM's assembler and our decoder.
std::vector<Instruction> parse(const std::vector<std::string>& lines);

}  // namespace lanewise::isa
