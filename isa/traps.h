// The numbers of s_trap with which our compiler's code reports a fault of its own kind.
#pragma once

#include "isa/types.h"

namespace lanewise::isa {

// Private arrays of variable size have outgrown codegen.stack_bytes.
inline constexpr i32 kArenaTrap = 0x41;

}  // namespace lanewise::isa
