// Lists of names: splitting, joining, and finding the one that a user meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanewise::config {

// "did you mean X?" if one of `known` is close to `name`; otherwise the known names, or the nearest few of many.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

// "a, b" gives a and b.
std::vector<std::string> split_list(std::string_view text);

}  // namespace lanewise::config
