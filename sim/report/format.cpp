#include "sim/report/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace lanewise::report {
namespace {

// Three significant digits, in the first of `units` that needs no more.
std::string scaled(f64 value, f64 step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  return value >= 999.5 ? fmt::format("{:.0f} {}", value, *unit) : fmt::format("{:.3g} {}", value, *unit);
}

}  // namespace

f64 share(f64 part, f64 whole) { return whole == 0 ? 0 : part / whole; }

std::string grouped(u64 count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string brief(f64 count) {
  return count < 100'000 ? grouped(std::llround(count)) : scaled(count / 1000, 1000, {"k", "M", "G", "T"});
}

std::string counted(u64 count, std::string_view noun) {
  const std::string_view ending = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", brief(count), noun, count == 1 ? "" : ending);
}

std::string estimate_note(f64 simulated_share) {
  return fmt::format("an estimate: {:.3g}% of the wave instructions were simulated in detail", 100 * simulated_share);
}

std::string percent(f64 fraction) {
  if (fraction > 0 && fraction < 0.01) return "<1%";
  if (fraction > 0.99 && fraction < 1) return ">99%";
  return fmt::format("{:.0f}%", 100 * fraction);
}

std::string size_text(f64 bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string duration_text(f64 seconds) { return scaled(seconds * 1e9, 1000, {"ns", "us", "ms", "s"}); }

std::string energy_text(f64 joules) { return scaled(joules * 1e9, 1000, {"nJ", "uJ", "mJ", "J"}); }

std::string bar(f64 fraction, size_t width) {
  const size_t filled = std::lround(std::clamp(fraction, 0.0, 1.0) * width);
  return std::string(filled, '#') + std::string(width - filled, '.');
}

std::string shorten(std::string_view text, size_t width) {
  if (text.size() <= width) return std::string(text);
  size_t end = width - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace lanewise::report
