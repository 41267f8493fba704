// Makes a program load this tree's HIP library, whichever it was built for.
#pragma once

#include <filesystem>

#include "isa/process.h"

namespace lanewise::runtime {

// `folder` is made, and must last as long as the command runs.
void select_hip_libraries(Command& command, const std::filesystem::path& folder);

}  // namespace lanewise::runtime
