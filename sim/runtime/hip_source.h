#pragma once

#include <filesystem>
#include <string>

namespace lanewise::runtime {

// By its extension, as hipcc decides.
inline bool is_hip_source(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  return extension == ".hip" || extension == ".cu" || extension == ".cpp" || extension == ".cc" || extension == ".cxx";
}

}  // namespace lanewise::runtime
