#include "tests/fuzz/case.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "codegen/compile.h"
#include "isa/error.h"
#include "sim/exec/functional.h"
#include "tests/fuzz/operations.h"
#include "tests/fuzz/random.h"

namespace lanewise::fuzz {
namespace {

constexpr u64 kMostWaveInstructions = 20'000'000;

// Mostly of moderate size, so that arithmetic on them stays finite.
u64 input_float(Random& random, u32 bits) {
  const u64 sign = u64{random.percent(30)} << (bits - 1);
  const u64 infinity = float_bits(INFINITY, bits);
  if (random.percent(5)) return sign | random.pick<u64>({0, 1, 77, infinity - 1, infinity, low_bits(bits - 1)});
  const int exponent = static_cast<int>(random.below(10)) - 66;
  return sign | float_bits(random.percent(20) ? random.below(9) : std::ldexp(random.bits() * 1.0L, exponent), bits);
}

u64 input_word(Random& random) {
  if (random.percent(60)) return random.bits();
  return random.percent(50) ? random.below(40) : random.pick<u64>({0, ~0U, 1U << 31, ~0U >> 1, 0x8000, 0xFF80});
}

void append(std::vector<u8>& bytes, u64 number, u32 bits) {
  for (u32 shift = 0; shift < bits; shift += 8) bytes.push_back(number >> shift);
}

std::vector<u8> make_input() {
  Random random(1);
  std::vector<u8> bytes;
  while (bytes.size() < kInputSectionBytes) append(bytes, input_word(random), 32);
  for (const u32 bits : {16, 32, 64}) {
    for (u32 i = 0; i < kInputSectionBytes * 8 / bits; ++i) append(bytes, input_float(random, bits), bits);
  }
  return bytes;
}

std::vector<u8> run(const Case& test, std::span<const u8> elf) {
  exec::DeviceMemory memory(u64{64} << 20);
  const exec::Program program(isa::read_code_object(elf, "kernel"), memory, test.settings.wave_size);
  std::vector<u8> bytes(test.expected.size(), kUnwritten);
  const u64 output = memory.allocate(bytes.size());
  const u64 input = memory.allocate(input_bytes().size());
  memory.write(output, bytes.data(), bytes.size());
  memory.write(input, input_bytes().data(), input_bytes().size());

  exec::LaunchRequest request{.kernel = &program.object().kernels.at(0),
                              .grid = {test.groups * test.group_size, 1, 1},
                              .group = {test.group_size, 1, 1},
                              .check = true};
  // Some kernels store poison on purpose.
  if (std::ranges::count(test.expected, kAnyByte) != 0) request.skipped_checks = {exec::CheckKind::Uninitialised};
  append(request.arguments, output, 64);
  append(request.arguments, input, 64);
  request.arguments.insert(request.arguments.end(), test.arguments.begin(), test.arguments.end());
  exec::run_functional(exec::Launch(program, std::move(request)), {.max_wave_instructions = kMostWaveInstructions});
  memory.read(output, bytes.data(), bytes.size());
  return bytes;
}

std::optional<std::string> compare(const Case& test, std::span<const u8> output) {
  for (size_t i = 0; i < output.size(); ++i) {
    if (test.expected[i] == kAnyByte || test.expected[i] == output[i]) continue;
    return fmt::format("wrong output: byte {} of thread {} is {}, not {}", i % test.slice_bytes(),
                       i / test.slice_bytes(), output[i], test.expected[i]);
  }
  return std::nullopt;
}

}  // namespace

std::span<const u8> input_bytes() {
  static const std::vector<u8> kBytes = make_input();
  return kBytes;
}

std::optional<std::string> check(const Case& test) {
  try {
    const codegen::Compilation code = codegen::compile({.path = "kernel.ll", .contents = test.llvm},
                                                       {.wave_size = test.settings.wave_size}, test.settings.options);
    return compare(test, run(test, code.elf));
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace lanewise::fuzz
