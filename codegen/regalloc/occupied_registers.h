// How many registers hold something live, once they are allocated. That can be fewer than the live values, as a copy
// may share its source's register.
#pragma once

#include <span>
#include <vector>

#include "codegen/machine/pressure.h"

namespace lanewise::codegen::regalloc {

// For each of the block's instructions, the more of what is live before it and after it, its dead results included.
// A last entry is for the block's end.
std::vector<mir::Pressure> occupied_registers(const mir::Function& function, const mir::Block& block,
                                              std::span<const mir::Reg> live_out);

}  // namespace lanewise::codegen::regalloc
