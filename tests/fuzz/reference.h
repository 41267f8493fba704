// What a program means: plain host code that runs it a thread at a time, and follows which values are undefined.
#pragma once

#include <variant>

#include "tests/fuzz/case.h"
#include "tests/fuzz/program.h"

namespace lanewise::fuzz {

// Where a thread did something that LLVM leaves undefined, such as branching on poison, or broke a promise.
struct Misstep {
  u32 function = 0;
  u32 block = 0;
  u32 statement = 0;  // One past the last for the block's exit.
};

struct TooLong {};

std::variant<Case, Misstep, TooLong> make_case(const Program& program, const Settings& settings);

}  // namespace lanewise::fuzz
