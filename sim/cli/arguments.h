// A sub-command's options, and the values that a command line gives them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli {

struct Option {
  std::string name;   // Without dashes; "output,o" also has a short form.
  std::string value;  // What to call its value in the help. Empty for a flag.
  std::string help;
  bool repeats = false;
};

struct Syntax {
  std::string name;     // "lanewise run"
  std::string operand;  // "TARGET": one a word. "[SUITE]": one or none. "KERNEL...": any number. Empty: none.
  std::string summary;
  std::vector<Option> options;
  bool takes_rest = false;  // Words after "--" are kept for a program.
};

class Arguments {
 public:
  // Every command takes --help, and needs no operand with it.
  Arguments(const Syntax& syntax, std::span<const std::string> words);

  bool has(const std::string& option) const { return values_.contains(option); }
  std::optional<std::string> value(const std::string& option) const;
  std::vector<std::string> values(const std::string& option) const;

  const std::vector<std::string>& operands() const { return operands_; }
  const std::vector<std::string>& rest() const { return rest_; }

 private:
  void check(const Syntax& syntax) const;

  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> rest_;
};

std::vector<std::string> spellings(const Option& option);  // "-o", then "--output".
std::string usage(const Syntax& syntax);
std::string help_text(const Syntax& syntax);

}  // namespace lanewise::cli
