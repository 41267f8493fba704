// Which bytes of global memory belong together: a buffer's, or a device variable's.
#pragma once

#include <string>

#include "sim/exec/context.h"

namespace lanewise::exec {

// The variable at or before an address in the kernel's own code object, or null. Code without a line table may have
// lost symbols too, so there the whole object counts as one buffer.
const isa::Symbol* variable_before(const Program& program, u64 address);

DeviceMemory::Allocation bounds_at(const Context& context, u64 address);
std::string describe_address(const Context& context, u64 address);

}  // namespace lanewise::exec
