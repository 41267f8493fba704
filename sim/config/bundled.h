// The YAML files that come with Lanewise, which users name without a folder or an extension.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::config {

// The names of those in `folder` ("configs" or "workloads"), sorted.
std::vector<std::string> bundled_names(std::string_view folder);

// Empty if there is none of that name.
std::filesystem::path bundled_file(std::string_view folder, std::string_view name);

bool has_yaml_extension(const std::filesystem::path& path);

}  // namespace lanewise::config
