// A case as a file. Each comment that starts with ";;" gives a setting or a run of expected bytes.
#include <algorithm>
#include <sstream>

#include "isa/error.h"
#include "isa/resources.h"
#include "tests/fuzz/case.h"

namespace lanewise::fuzz {
namespace {

constexpr u32 kVersion = 1;
constexpr u32 kLongestRun = 48;
constexpr std::string_view kRegionNames[] = {"structurize", "strict", "relaxed", "all"};

template <class Bytes>
std::string to_hex(const Bytes& bytes) {
  std::string text;
  for (const Byte byte : bytes) text += byte == kAnyByte ? "??" : fmt::format("{:02x}", byte);
  return text;
}

std::vector<Byte> read_hex(std::istream& words) {
  std::string text;
  words >> text;
  std::vector<Byte> bytes;
  for (size_t i = 0; i < text.size(); i += 2) {
    const std::string digits = text.substr(i, 2);
    if (digits != "??" && digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
      words.setstate(std::ios::failbit);
      break;
    }
    bytes.push_back(digits == "??" ? kAnyByte : std::stoi(digits, nullptr, 16));
  }
  return bytes;
}

std::string expectations(const Case& test) {
  std::string text;
  for (size_t first = 0; first < test.expected.size(); ++first) {
    if (test.expected[first] == kUnwritten) continue;
    auto run = std::span(test.expected).subspan(first, std::min<size_t>(kLongestRun, test.expected.size() - first));
    while (run.back() == kUnwritten) run = run.first(run.size() - 1);
    text += fmt::format(";; expect {} {}\n", first, to_hex(run));
    first += run.size() - 1;
  }
  return text;
}

bool read_launch(std::istream& words, Case& test) {
  u32 slice_bytes = 0;
  words >> test.groups >> test.group_size >> slice_bytes;
  const double bytes = 1.0 * test.groups * test.group_size * slice_bytes;
  if (bytes == 0 || bytes > 1e7) return false;
  test.expected.assign(bytes, kUnwritten);
  return true;
}

bool read_expectation(std::istream& words, Case& test) {
  u32 first = 0;
  words >> first;
  const std::vector<Byte> bytes = read_hex(words);
  if (first + bytes.size() > test.expected.size()) return false;
  std::ranges::copy(bytes, test.expected.begin() + first);
  return true;
}

bool read_setting(std::istream& words, Case& test) {
  codegen::Options& options = test.settings.options;
  std::string key;
  std::string word;
  words >> key;
  if (key == "case") return words >> word && word == std::to_string(kVersion);
  if (key == "launch") return read_launch(words, test);
  if (key == "expect") return read_expectation(words, test);
  if (key == "wave_size") return !!(words >> test.settings.wave_size);
  if (key == "max_vgprs") return !!(words >> options.max_vgprs);
  if (key == "max_sgprs") return !!(words >> options.max_sgprs);
  if (key == "track_subregisters") return !!(words >> std::boolalpha >> options.track_subregisters);
  if (key == "share_arm_registers") return !!(words >> std::boolalpha >> options.share_arm_registers);
  if (key == "disable") return !!(words >> options.disable.emplace_back());
  if (key == "arguments") {
    for (const Byte byte : read_hex(words)) test.arguments.push_back(byte);
    return true;
  }
  words >> word;
  const auto* name = std::ranges::find(kRegionNames, word);
  if (key != "uniform_regions" || name == std::end(kRegionNames)) return false;
  options.uniform_regions = static_cast<codegen::UniformRegions>(name - kRegionNames);
  return true;
}

}  // namespace

std::string to_text(const Case& test) {
  const codegen::Options& options = test.settings.options;
  const codegen::Options usual;
  std::string text = fmt::format(";; case {}\n", kVersion);
  const auto setting = [&](std::string_view key, const auto& value, bool is_needed) {
    if (is_needed) text += fmt::format(";; {} {}\n", key, value);
  };
  setting("wave_size", test.settings.wave_size, test.settings.wave_size != Settings().wave_size);
  setting("max_vgprs", options.max_vgprs, options.max_vgprs != 0);
  setting("max_sgprs", options.max_sgprs, options.max_sgprs != 0);
  setting("uniform_regions", kRegionNames[static_cast<u32>(options.uniform_regions)],
          options.uniform_regions != usual.uniform_regions);
  setting("track_subregisters", false, !options.track_subregisters);
  setting("share_arm_registers", false, !options.share_arm_registers);
  for (const std::string& pass : options.disable) setting("disable", pass, true);
  setting("arguments", to_hex(test.arguments), !test.arguments.empty());
  text += fmt::format(";; launch {} {} {}\n", test.groups, test.group_size, test.slice_bytes());
  return text + test.llvm + expectations(test);
}

Case read_case(const std::string& path) {
  Case test{.llvm = read_file(path)};
  std::istringstream lines(test.llvm);
  u32 number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (!line.starts_with(";;")) continue;
    std::istringstream words(line.substr(2));
    if (!read_setting(words, test) || words.fail()) bad_input("{}:{}: cannot read \"{}\"", path, number, line);
  }
  if (test.expected.empty()) bad_input("{}: has no line \";; launch GROUPS GROUP_SIZE BYTES_PER_THREAD\"", path);
  return test;
}

}  // namespace lanewise::fuzz
