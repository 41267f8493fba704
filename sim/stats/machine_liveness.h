// Live registers, worked out from machine code alone, for code that our backend did not make.
#pragma once

#include <span>
#include <vector>

#include "isa/decode.h"

namespace lanewise::stats {

// Whether the next instruction can run after this one.
bool falls_through(const isa::OpInfo& op);

struct LiveRegisters {
  u32 vgprs = 0;  // With the AGPRs.
  u32 sgprs = 0;  // Without the special registers.
};

// The registers that hold a value at each instruction of `code`, which is entered at its first with so many set.
// It is an estimate, as it cannot tell which lanes EXEC leaves alone: any write ends the register's earlier value.
std::vector<LiveRegisters> live_registers(std::span<const isa::Decoded> code, LiveRegisters set_at_entry);

// The most of those in a kernel.
u32 peak_live_vgprs(std::span<const isa::Decoded> code);

}  // namespace lanewise::stats
