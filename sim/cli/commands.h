// The sub-commands of `lanewise`.
#pragma once

#include <span>
#include <string>

namespace lanewise::cli {

// `words` are the command line without the program's name. Returns the exit status.
int dispatch(std::span<const std::string> words);

}  // namespace lanewise::cli
