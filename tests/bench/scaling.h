// How the backend's time and memory grow with a kernel's size.
#pragma once

#include "sim/config/config.h"

namespace lanewise::bench {

// Prints a row for each kind of generated kernel, at two sizes a factor of ten apart.
void measure_scaling(const config::Config& config, u32 compiles);

}  // namespace lanewise::bench
