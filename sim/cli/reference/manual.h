// The manual page, made from the commands' and the keys' own definitions.
#pragma once

#include <span>
#include <string>

#include "sim/cli/arguments.h"

namespace lanewise::cli {

std::string manual_page(std::span<const Syntax> commands);

}  // namespace lanewise::cli
