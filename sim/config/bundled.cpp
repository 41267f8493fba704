#include "sim/config/bundled.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "isa/resources.h"

namespace lanewise::config {

std::vector<std::string> bundled_names(std::string_view folder) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(resource_path(folder), missing)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

std::filesystem::path bundled_file(std::string_view folder, std::string_view name) {
  if (!std::ranges::binary_search(bundled_names(folder), name)) return {};
  return resource_path(folder) / (std::string(name) + ".yaml");
}

bool has_yaml_extension(const std::filesystem::path& path) {
  const std::string extension = llvm::StringRef(path.extension().string()).lower();
  return extension == ".yaml" || extension == ".yml";
}

}  // namespace lanewise::config
