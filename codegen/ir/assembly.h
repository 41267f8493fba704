// A statement of inline assembly, with its constraints resolved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/instruction.h"

namespace lanewise::codegen::ir {

struct Assembly {
  struct Registers {
    isa::Operand::Kind file = isa::Operand::Kind::Vgpr;
    u32 dwords = 1;
    // Where the text has the value, if that is not left to the allocator. It is moved there or from there, and the
    // function keeps nothing else in that place. AGPRs always have one.
    std::optional<u32> first;
  };

  std::string text;   // ${N} stands for an operand, counting the outputs first, and $$ for a dollar.
  std::string place;  // For messages.
  std::vector<Registers> outputs;
  std::vector<Registers> inputs;
  std::vector<Registers> clobbers;
  u32 tied = 0;  // The last so many inputs are the old values of the first so many outputs.
};

}  // namespace lanewise::codegen::ir
