// What a shell offers for the word that is being typed. The scripts in shell/ ask through `lanewise --complete`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/cli/arguments.h"

namespace lanewise::cli {

// `words` follow the program's name, and the last is the unfinished one. With no answer, the shell offers files.
std::vector<std::string> completions(std::span<const Syntax> commands, std::span<const std::string> words);

}  // namespace lanewise::cli
