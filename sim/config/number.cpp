#include "sim/config/number.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

namespace lanewise::config {
namespace {

template <class T, class... Base>
std::optional<Number> parse_all(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<Number> parse_magnitude(std::string_view text) {
  if (text.starts_with('-')) return std::nullopt;
  if (text == ".inf") return std::numeric_limits<Number>::infinity();
  if (text == ".nan") return std::numeric_limits<Number>::quiet_NaN();
  if (text.starts_with("0x")) return parse_all<u64>(text.substr(2), 16);
  if (text.starts_with("0o")) return parse_all<u64>(text.substr(2), 8);
  if (text.starts_with("0b")) return parse_all<u64>(text.substr(2), 2);
  if (const auto integer = parse_all<u64>(text, 10)) return integer;
  return parse_all<double>(text);
}

// Removes the unit from `text`. KB and its like are left, and so refused: they mean 1000 to some and 1024 to others.
u64 take_byte_unit(std::string_view& text) {
  static constexpr std::array<std::pair<std::string_view, int>, 6> kUnits = {
      {{"kib", 10}, {"mib", 20}, {"gib", 30}, {"tib", 40}, {"bytes", 0}, {" b", 0}}};
  for (const auto& [name, shift] : kUnits) {
    if (!text.ends_with(name)) continue;
    text.remove_suffix(name.size());
    while (text.ends_with(' ')) text.remove_suffix(1);
    return u64{1} << shift;
  }
  return 1;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text, ByteUnits units) {
  std::string plain;
  for (const unsigned char c : text) {
    if (c != '_' || plain.empty()) plain += static_cast<char>(std::tolower(c));
  }
  std::string_view rest = plain;
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  const u64 scale = units == ByteUnits::Allowed ? take_byte_unit(rest) : 1;
  const auto magnitude = parse_magnitude(rest);
  if (!magnitude) return std::nullopt;
  return (negative ? -*magnitude : *magnitude) * scale;
}

bool is_whole(Number number) { return std::isfinite(number) && std::trunc(number) == number; }

std::string exact_size(u64 bytes) {
  std::string unit;
  for (const char* larger : {" KiB", " MiB", " GiB", " TiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = larger;
  }
  return std::to_string(bytes) + unit;
}

}  // namespace lanewise::config
