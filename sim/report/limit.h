// What limits a kernel, judged from its counters and the machine's peak rates.
#pragma once

#include <string>
#include <string_view>

#include "sim/config/machine.h"
#include "sim/stats/result.h"

namespace lanewise::report {

struct Limit {
  std::string name;      // Follows "Limited by"; at most 19 characters.
  std::string evidence;  // The figures behind it.
};

// Needs a timed run.
Limit find_limit(const stats::KernelResult& kernel, const config::Machine& machine);

// Of the whole chip; zero for a level whose rate the model does not bound.
f64 peak_bytes_per_cycle(std::string_view level, const config::Machine& m);

// The share of its peak at which the busiest of the SIMDs and the memory levels ran.
f64 busiest_use(const stats::KernelResult& kernel, const config::Machine& machine);

// The share of a memory level's peak bandwidth that the kernel used.
f64 bandwidth_use(const stats::MemoryLevelResult& level, u64 cycles, const config::Machine& machine);

// Averaged over the kernel's cycles and all the chip's SIMDs.
f64 mean_waves_per_simd(const stats::KernelResult& kernel, const config::Machine& machine);

// "vector_l1" gives "vector L1", and "vgprs" gives "VGPRs".
std::string label(const std::string& name);

}  // namespace lanewise::report
