// What each optional pass and each codegen option is worth.
#pragma once

#include <span>

#include "tests/bench/subject.h"

namespace lanewise::bench {

// Turns each off in turn, and prints a row with the change in cycles and VGPRs.
void compare_passes(std::span<const Subject> subjects, const config::Config& config);

}  // namespace lanewise::bench
