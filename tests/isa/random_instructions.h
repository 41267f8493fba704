// Legal instructions with varied operands and modifiers.
#pragma once

#include <vector>

#include "isa/instruction.h"

namespace lanewise::isa {

// `count` instructions for each encoding of each row, the same in every run.
std::vector<Instruction> random_instructions(u32 count);

}  // namespace lanewise::isa
