// Live vector registers, worked out from machine code alone, for code that our backend did not make.
#pragma once

#include <span>
#include <vector>

#include "isa/decode.h"

namespace lanewise::stats {

// The most VGPRs and AGPRs that hold a value at once in `code`, which is entered at its first instruction.
// It is an estimate, as it cannot tell which lanes EXEC leaves alone: any write ends the register's earlier value.
u32 peak_live_vgprs(std::span<const isa::Decoded> code);

}  // namespace lanewise::stats
