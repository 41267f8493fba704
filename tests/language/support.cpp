#include "tests/language/support.h"

#include <algorithm>
#include <cstring>
#include <random>

namespace lanewise::language {
namespace {

const runtime::Module& load(runtime::Device& device, const std::string& source) {
  if (source.find('{') == std::string::npos) return device.load_file("tests/language/kernels/" + source);
  const TemporaryFolder folder;
  write_file(folder / "k.cl", source);
  return device.load_file(folder / "k.cl");
}

std::vector<u8> bytes_of(runtime::Address address) {
  std::vector<u8> bytes(sizeof address);
  std::memcpy(bytes.data(), &address, sizeof address);
  return bytes;
}

}  // namespace

const Words& input() {
  static const Words words = [] {
    Words result(size_t{kItems} * kWordsPerItem);
    std::ranges::generate(result, std::mt19937(1));  // NOLINT(bugprone-random-generator-seed)
    return result;
  }();
  return words;
}

Program::Program(const std::string& source, const Settings& settings, bool is_timed)
    : device_(config::load_config("small", settings), {.functional = !is_timed, .check = true}),
      module_(load(device_, source)) {}

std::vector<std::string> Program::kernels() const {
  std::vector<std::string> names;
  for (const isa::Kernel& kernel : module_.code.kernels) names.push_back(kernel.name);
  return names;
}

Words Program::run(const std::string& kernel, u32 items, const Words& in) {
  Words out(size_t{items} * kWordsPerItem);
  const runtime::Address from = device_.allocate(4 * in.size());
  const runtime::Address to = device_.allocate(4 * out.size());
  device_.write(from, {reinterpret_cast<const u8*>(in.data()), 4 * in.size()});
  device_.launch(module_, module_.kernel(kernel),
                 {.grid = {items, 1, 1}, .group = {items, 1, 1}, .args = {bytes_of(to), bytes_of(from)}});
  device_.read(to, {reinterpret_cast<u8*>(out.data()), 4 * out.size()});
  return out;
}

void expect_same_as_llvm(const std::string& file, const std::vector<Settings>& ours) {
  Program theirs(file, kLlvm);
  ASSERT_FALSE(theirs.kernels().empty());
  for (const Settings& settings : ours) {
    Program program(file, settings);
    for (const std::string& kernel : theirs.kernels()) {
      const Words expected = theirs.run(kernel);
      EXPECT_NE(expected, Words(expected.size())) << kernel << " writes nothing";
      const Words actual = program.run(kernel);
      const size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
      if (at == actual.size()) continue;
      ADD_FAILURE() << fmt::format("{} with {}: word {} of item {} is {:#x}, not {:#x}", kernel, settings.back(),
                                   at % kWordsPerItem, at / kWordsPerItem, actual[at], expected[at]);
    }
  }
}

std::string refusal(const std::string& statement, const Settings& settings) {
  return runtime::error_from([&] { Program("kernel void k(global int* x) {\n" + statement + "\n}", settings); });
}

}  // namespace lanewise::language
