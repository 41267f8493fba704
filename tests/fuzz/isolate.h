// Runs a check in a child process, so that a crash or an endless loop is a failure like any other.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace lanewise::fuzz {

// Gives the check's complaint, or how the child died.
std::optional<std::string> isolated(const std::function<std::optional<std::string>()>& check);

}  // namespace lanewise::fuzz
