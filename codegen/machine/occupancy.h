#pragma once

#include "codegen/machine/pressure.h"
#include "isa/target.h"

namespace lanewise::codegen::mir {

// The most registers, within the function's budget, that let as many waves be resident as `needed` does.
Pressure same_occupancy_limit(const Function& function, const isa::Target& target, Pressure needed);

}  // namespace lanewise::codegen::mir
