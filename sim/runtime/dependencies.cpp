#include "sim/runtime/dependencies.h"

#include <algorithm>

#include "isa/resources.h"

namespace lanewise::runtime {

std::vector<std::filesystem::path> read_dependencies(const std::filesystem::path& file) {
  const std::string rules = read_file(file) + '\n';
  std::vector<std::filesystem::path> inputs;
  std::string word;
  for (size_t i = 0; i < rules.size(); ++i) {
    const std::string_view pair = std::string_view(rules).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += rules[++i];
    } else if (rules[i] != ' ' && rules[i] != '\n' && pair != "\\\n") {
      word += rules[i];
    } else {
      if (!word.empty() && !word.ends_with(':')) inputs.emplace_back(word);
      word.clear();
    }
  }
  std::ranges::sort(inputs);
  inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
  return inputs;
}

}  // namespace lanewise::runtime
