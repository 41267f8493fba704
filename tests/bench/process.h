// What a whole process costs: its start, and its memory.
#pragma once

#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::bench {

// `options` are added to each `lanewise run`.
void compare_start(const std::vector<std::string>& options, u32 repeats);
void measure_memory(const std::vector<std::string>& options);

}  // namespace lanewise::bench
