#pragma once

#include <filesystem>
#include <vector>

namespace lanewise::runtime {

// The prerequisites in a file that clang's -MD wrote.
std::vector<std::filesystem::path> read_dependencies(const std::filesystem::path& file);

}  // namespace lanewise::runtime
