// The assembler's spellings of packed immediates and controls, for the printer.
#pragma once

#include <string>

#include "isa/types.h"

namespace lanewise::isa {

std::string waitcnt_text(u32 imm);
std::string hwreg_text(u32 imm);
std::string message_text(u32 imm);
std::string gpr_index_mode_text(u32 imm);
std::string swizzle_text(u32 offset);
std::string dpp_control_text(u32 control);

}  // namespace lanewise::isa
