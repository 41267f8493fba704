// Checks an allocation against the function that it was made from. Shares no logic with the allocator.
#pragma once

#include <optional>
#include <string>

#include "codegen/machine/function.h"

namespace lanewise::codegen::regalloc {

// The first flaw in `allocated`, or nothing. Both functions must pass mir::verify.
std::optional<std::string> check_allocation(const mir::Function& original, const mir::Function& allocated);

}  // namespace lanewise::codegen::regalloc
