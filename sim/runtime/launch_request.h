// Checks a launch against its kernel and the machine, and lays out its arguments.
#pragma once

#include "isa/target.h"
#include "sim/exec/launch.h"
#include "sim/runtime/device.h"

namespace lanewise::runtime {

// Throws an error that names the kernel, what it asks for and the limit.
exec::LaunchRequest make_request(const isa::Kernel& kernel, const Launch& launch, const isa::Target& target);

}  // namespace lanewise::runtime
