// Turns a kernel's code and counters into its part of a result.
#pragma once

#include <string>
#include <string_view>

#include "isa/code_object.h"
#include "isa/target.h"
#include "sim/stats/execution.h"
#include "sim/stats/result.h"
#include "sim/stats/timing.h"

namespace lanewise::stats {

// `_Z5scalePfi` gives `scale`.
std::string source_name(std::string_view symbol);

// The figures that need no run. Occupancy is that of work-groups of `group_size` items.
KernelResult summarize_code(const isa::CodeObject& code, const isa::Kernel& kernel, const isa::Target& target,
                            u32 group_size, u32 dynamic_lds_bytes = 0);

// These take the sums over all of the kernel's launches.
void set_execution(KernelResult& result, const Execution& execution, u32 wave_size);
void set_timing(KernelResult& result, const Timing& timing);

}  // namespace lanewise::stats
