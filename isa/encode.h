// From an Instruction to its machine code.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "isa/instruction.h"

namespace lanewise::isa {

// No instruction is longer than two dwords, its literal included.
struct MachineCode {
  std::array<u32, 2> words = {};
  u32 bytes = 0;
};

// Why the hardware has no such instruction, or an empty string if it has.
std::string why_illegal(const Instruction& instruction);

// Both throw an internal error for an illegal instruction. The second appends to `code`.
MachineCode encode(const Instruction& instruction);
void encode(const Instruction& instruction, std::vector<u8>& code);

// In bytes: 4 or 8.
u32 encoded_size(const Instruction& instruction);

// The values that Instruction::imm may take in a memory instruction with one address.
struct OffsetRange {
  i32 min = 0;
  i32 max = 0;

  constexpr bool contains(i64 offset) const { return offset >= min && offset <= max; }
};

OffsetRange offset_range(Opcode op);

}  // namespace lanewise::isa
