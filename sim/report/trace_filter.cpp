#include "sim/report/trace_filter.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "isa/error.h"
#include "sim/config/names.h"
#include "sim/config/number.h"

namespace lanewise::report {
namespace {

constexpr u64 kSmallestLimit = 4096;

size_t position_in(const std::vector<std::string>& names, const std::string& name, std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) bad_input("--trace-filter: no {} \"{}\"; {}", what, name, config::suggest(name, names));
  return found - names.begin();
}

TraceFilter::Range parse_range(std::string_view key, std::string_view text) {
  const auto read = [](std::string_view digits, u64& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  const size_t dash = text.find('-');
  const std::string_view last = dash == std::string_view::npos ? text : text.substr(dash + 1);
  TraceFilter::Range range;
  if (read(text.substr(0, dash), range.first) && (last.empty() || read(last, range.last)) &&
      range.first <= range.last) {
    return range;
  }
  bad_input("--trace-filter: {}: expected a number or a range, such as 3, 0-7 or 10-, found \"{}\"", key, text);
}

}  // namespace

TraceFilter parse_trace_filter(std::string_view text) {
  TraceFilter filter;
  std::set<std::string> seen;
  for (const std::string& term : config::split_list(text)) {
    const size_t equals = term.find('=');
    if (equals >= term.size() - 1) bad_input("--trace-filter: expected KEY=VALUE, found \"{}\"", term);
    const std::string key = term.substr(0, equals), value = term.substr(equals + 1);
    position_in({"kernel", "launch", "cu", "group", "level"}, key, "key");
    if (!seen.insert(key).second) bad_input("--trace-filter: {} is given more than once", key);
    if (key == "kernel") {
      filter.kernel = value;
    } else if (key == "level") {
      filter.level = static_cast<TraceFilter::Level>(position_in({"launches", "groups", "waves"}, value, "level"));
    } else {
      (key == "launch" ? filter.launch : key == "cu" ? filter.cu : filter.group) = parse_range(key, value);
    }
  }
  return filter;
}

u64 parse_trace_limit(std::string_view text) {
  const std::optional<Number> bytes = config::parse_number(text, config::ByteUnits::Allowed);
  if (bytes && *bytes >= kSmallestLimit && *bytes <= 1e18) return static_cast<u64>(*bytes);
  bad_input("--trace-limit: expected a size of at least {}, such as 64MiB, found \"{}\"",
            config::exact_size(kSmallestLimit), text);
}

}  // namespace lanewise::report
