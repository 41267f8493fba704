#include "sim/sampling/launch_choice.h"

#include <charconv>

#include "isa/error.h"
#include "sim/config/names.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::sampling {
namespace {

bool read_number(std::string_view digits, u64& number) {
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end();
}

bool read_range(std::string_view text, u64& first, u64& last) {
  const size_t dash = text.find('-');
  const std::string_view end = dash == std::string_view::npos ? text : text.substr(dash + 1);
  return read_number(text.substr(0, dash), first) && (end.empty() || read_number(end, last)) && first <= last;
}

}  // namespace

LaunchChoice::LaunchChoice(std::string_view text) {
  for (const std::string& term : config::split_list(text)) terms_.push_back(parse(term));
  if (terms_.empty()) bad_input("--time-only: expected the launches to time, such as bfs, 0-7 or bfs@3");
}

LaunchChoice::Term LaunchChoice::parse(const std::string& text) {
  const bool is_range = text.find_first_of("0123456789-@") == 0;
  const size_t at = text.find('@');
  Term term{.text = text, .kernel = is_range ? "" : text.substr(0, at)};
  if (!is_range && at == std::string::npos) return term;
  if (read_range(is_range ? text : text.substr(at + 1), term.first, term.last)) return term;
  bad_input("--time-only: expected a kernel, a range such as 3, 0-7 or 10-, or KERNEL@RANGE, found \"{}\"", text);
}

bool LaunchChoice::choose(std::string_view symbol) {
  const std::string name = stats::source_name(symbol);
  const std::string without_template_arguments = name.substr(0, name.find('<'));
  bool chosen = false;
  for (Term& term : terms_) {
    const std::string& kernel = term.kernel;
    if (!kernel.empty() && kernel != symbol && kernel != name && kernel != without_template_arguments) continue;
    chosen |= term.first <= term.seen && term.seen <= term.last;
    ++term.seen;
  }
  return chosen;
}

std::vector<std::string> LaunchChoice::unmatched() const {
  std::vector<std::string> texts;
  for (const Term& term : terms_) {
    if (term.seen <= term.first) texts.push_back(term.text);
  }
  return texts;
}

std::string LaunchChoice::text() const {
  std::vector<std::string> texts;
  for (const Term& term : terms_) texts.push_back(term.text);
  return config::join(texts, ",");
}

}  // namespace lanewise::sampling
