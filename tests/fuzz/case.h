// A kernel with all that is needed to check it: its settings, its launch and the output that it must give.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/options.h"
#include "tests/fuzz/program.h"

namespace lanewise::fuzz {

struct Settings {
  u32 wave_size = 64;
  codegen::Options options = {.verify = true};
};

using Byte = i16;
inline constexpr Byte kAnyByte = -1;
inline constexpr Byte kUnwritten = 0xA5;  // What the output holds before the launch.

// The input has a section of integers and one for each width of float. Saved cases depend on its contents.
inline constexpr u32 kInputSectionBytes = 512;
std::span<const u8> input_bytes();
inline u32 input_section(Type type) { return type.is_float ? (type.bits == 64 ? 3 : type.bits / 16) : 0; }

struct Case {
  std::string llvm;  // One kernel, whose first arguments are the output and the input.
  Settings settings;
  u32 groups = 1;
  u32 group_size = 1;
  std::vector<u8> arguments;   // Those after the two pointers.
  std::vector<Byte> expected;  // An equal slice for each thread.

  u32 slice_bytes() const { return expected.size() / groups / group_size; }
};

// Compiles and runs the kernel, and says what went wrong, if anything did.
std::optional<std::string> check(const Case& test);

// A .ll file, with the rest of the case in comments.
std::string to_text(const Case& test);
Case read_case(const std::string& path);

}  // namespace lanewise::fuzz
