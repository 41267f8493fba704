#include "sim/cli/completion.h"

#include <algorithm>

#include "codegen/pipeline.h"
#include "sim/config/bundled.h"
#include "sim/config/config.h"

namespace lanewise::cli {
namespace {

using Words = std::vector<std::string>;

std::string command_name(const Syntax& syntax) { return syntax.name.substr(syntax.name.rfind(' ') + 1); }

Words pass_names(bool only_optional) {
  Words names;
  for (const codegen::Pass& pass : codegen::all_passes()) {
    if (pass.optional || !only_optional) names.emplace_back(pass.name);
  }
  return names;
}

Words values_of(const config::Key& key) {
  if (key.type == config::Key::Type::Flag) return {"false", "true"};
  return key.name == "codegen.disable" ? pass_names(true) : key.choices;
}

// Keys, and once one is typed, its values.
Words settings(const std::string& typed) {
  config::Config unused;
  const config::KeyTable table = config::key_table(unused);
  Words words;
  for (const config::Key& key : table.keys()) {
    const std::string start = key.name + "=";
    if (!typed.starts_with(start)) {
      words.push_back(start);
      continue;
    }
    for (const std::string& value : values_of(key)) words.push_back(start + value);
  }
  return words;
}

Words values_of(const Option& option, const std::string& typed) {
  if (option.name == "set") return settings(typed);
  if (option.name == "gpu") return config::bundled_names("configs");
  return option.name == "passes" || option.name == "print-after" ? pass_names(false) : Words();
}

Words after_command(const Syntax& syntax, std::span<const std::string> words) {
  const std::string& typed = words.back();
  const std::span<const std::string> earlier = words.first(words.size() - 1);
  if (std::ranges::find(earlier, "--") != earlier.end()) return {};
  Words options = {"--help"};
  for (const Option& option : syntax.options) {
    const Words names = spellings(option);
    if (!option.value.empty() && std::ranges::find(names, earlier.back()) != names.end())
      return values_of(option, typed);
    options.push_back(names.back());
  }
  if (typed.starts_with('-')) return options;
  return syntax.operand == "TARGET" ? config::bundled_names("workloads") : Words();
}

Words candidates(std::span<const Syntax> commands, std::span<const std::string> words) {
  if (words.size() > 1) {
    const auto command = std::ranges::find(commands, words[0], command_name);
    return command == commands.end() ? Words() : after_command(*command, words);
  }
  Words names = {"--help", "--version"};
  for (const Syntax& syntax : commands) names.push_back(command_name(syntax));
  return names;
}

}  // namespace

Words completions(std::span<const Syntax> commands, std::span<const std::string> words) {
  Words found = candidates(commands, words);
  std::erase_if(found, [&](const std::string& word) { return !words.empty() && !word.starts_with(words.back()); });
  return found;
}

}  // namespace lanewise::cli
