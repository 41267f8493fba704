// A random kernel and random settings, from a seed.
#pragma once

#include "tests/fuzz/case.h"
#include "tests/fuzz/program.h"

namespace lanewise::fuzz {

struct Sample {
  Program program;
  Settings settings;
  Case test;  // Made from those two.
};

// `disable` names passes to skip in addition to the random ones.
Sample generate(u64 seed, const std::vector<std::string>& disable);

}  // namespace lanewise::fuzz
