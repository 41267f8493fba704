// The sub-commands of `lanewise`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/cli/arguments.h"

namespace lanewise::cli {

std::vector<Syntax> command_syntaxes();

// `words` are the command line without the program's name. Returns the exit status.
int dispatch(std::span<const std::string> words);

}  // namespace lanewise::cli
