// A kernel's control-flow graphs, tied to its instructions.
#pragma once

#include <vector>

#include "isa/code_object.h"
#include "sim/stats/profile.h"

namespace lanewise::profile {

// The two that our backend recorded, or else the machine code's own. Needs the profile's instructions.
std::vector<stats::FlowGraph> flow_graphs(const isa::CodeObject& code, const isa::Kernel& kernel,
                                          const stats::Profile& profile);

}  // namespace lanewise::profile
