// Command lines that tests put together.
#pragma once

#include <string>
#include <vector>

namespace lanewise {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace lanewise
