// Private arrays whose size, or whose number, is known only at run time.
#pragma once

#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {

// Takes them from an arena of Options::stack_bytes at the start of the kernel's frame. Must be the last change before
// the import, as it relies on the order of allocas and on private address zero.
void lower_dynamic_allocas(LlvmUnit& unit);

}  // namespace lanewise::codegen::frontend
