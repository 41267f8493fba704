#include "sim/cli/arguments.h"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <filesystem>
#include <sstream>

#include "isa/error.h"
#include "sim/config/names.h"

namespace lanewise::cli {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

po::options_description describe(const Syntax& syntax) {
  po::options_description description("Options");
  for (const Option& option : syntax.options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "Show this help.");
  return description;
}

[[noreturn]] void refuse_unknown(const Syntax& syntax, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  if (std::error_code missing; std::filesystem::exists(word, missing)) {
    bad_input("`{0}` has no option {1}; for the file, write ./{1}", syntax.name, word);
  }
  std::vector<std::string> known = {"--help"};
  for (const Option& option : syntax.options) known.push_back("--" + long_name(option));
  bad_input("`{}` has no option {}; {}", syntax.name, name, config::suggest(name, known));
}

std::vector<po::option> parse(const Syntax& syntax, const std::vector<std::string>& words) {
  // An abbreviation that works today would break when an option is added.
  constexpr int kStyle = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description description = describe(syntax);
  try {
    return po::command_line_parser(words).options(description).style(kStyle).run().options;
  } catch (const po::unknown_option& error) {
    refuse_unknown(syntax, error.get_option_name());
  } catch (const po::error& error) {
    bad_input("{}; see `{} --help`", error.what(), syntax.name);
  }
}

}  // namespace

Arguments::Arguments(const Syntax& syntax, std::span<const std::string> words) {
  const auto separator = syntax.takes_rest ? std::ranges::find(words, "--") : words.end();
  if (separator != words.end()) rest_.assign(separator + 1, words.end());
  for (const po::option& option : parse(syntax, {words.begin(), separator})) {
    std::vector<std::string>& values = option.string_key.empty() ? operands_ : values_[option.string_key];
    values.insert(values.end(), option.value.begin(), option.value.end());
  }
  if (!has("help")) check(syntax);
}

void Arguments::check(const Syntax& syntax) const {
  for (const Option& option : syntax.options) {
    const std::vector<std::string> given = values(long_name(option));
    if (given.size() > 1 && !option.repeats) bad_input("--{} is given more than once", long_name(option));
    for (const std::string& value : given) {
      if (value.empty() || value.starts_with("--"))
        bad_input("--{} needs a value: {}", long_name(option), option.value);
    }
  }
  if (syntax.operand.ends_with("...")) return;
  const size_t wanted = syntax.operand.empty() ? 0 : 1 + std::ranges::count(syntax.operand, ' ');
  if (operands_.size() < wanted && !syntax.operand.starts_with('[')) {
    bad_input("`{0}` needs {1}{2}; see `{0} --help`", syntax.name, wanted == 1 ? "a " : "", syntax.operand);
  }
  if (operands_.size() > wanted) {
    bad_input("unexpected \"{}\"; {}", operands_[wanted],
              syntax.takes_rest ? "a program's arguments go after --" : "see `" + syntax.name + " --help`");
  }
}

std::optional<std::string> Arguments::value(const std::string& option) const {
  const std::vector<std::string> given = values(option);
  return given.empty() ? std::nullopt : std::optional(given[0]);
}

std::vector<std::string> Arguments::values(const std::string& option) const {
  return has(option) ? values_.at(option) : std::vector<std::string>();
}

std::vector<std::string> spellings(const Option& option) {
  const size_t comma = option.name.find(',');
  if (comma == std::string::npos) return {"--" + option.name};
  return {"-" + option.name.substr(comma + 1), "--" + long_name(option)};
}

std::string usage(const Syntax& syntax) {
  return fmt::format("{}{}{} [OPTION]...{}", syntax.name, syntax.operand.empty() ? "" : " ", syntax.operand,
                     syntax.takes_rest ? " [-- PROGRAM ARGS]" : "");
}

std::string help_text(const Syntax& syntax) {
  std::ostringstream text;
  text << "Usage: " << usage(syntax) << "\n\n" << syntax.summary << "\n\n" << describe(syntax);
  return text.str();
}

}  // namespace lanewise::cli
