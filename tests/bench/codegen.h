// Our backend against that of llc -O3, from the same optimised IR and on the same model.
#pragma once

#include <span>

#include "tests/bench/subject.h"

namespace lanewise::bench {

// Prints a table, and another with both held to 32 VGPRs unless `config` has a cap. A wrong answer is a fault.
void compare_backends(std::span<const Subject> subjects, const config::Config& config, u32 compiles);

}  // namespace lanewise::bench
