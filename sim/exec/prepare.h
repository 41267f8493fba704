// Turns decoded instructions into ops and stretches, and works out the registers that each kernel can reach.
#pragma once

#include <memory>
#include <span>

#include "sim/exec/op.h"

namespace lanewise::exec {

// `infos` are the program's own. They get the facts that depend on neighbouring instructions.
std::unique_ptr<const Code> prepare(const Program& program, std::span<InstructionInfo> infos);

// Where a kernel's first instruction lies in the image.
u64 first_instruction_offset(const isa::Kernel& kernel);

}  // namespace lanewise::exec
