// Chooses among the waves of a SIMD that want the same pipe in the same cycle.
#pragma once

#include <bit>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::issue {

// Sets of waves are masks in order of age: bit 0 is the SIMD's oldest wave.
struct Choice {
  u64 ready = 0;  // Two or more.
  u64 last = 0;   // The wave that last used this pipe, or none if that has ended.
};

// Each SIMD has its own. It is not asked when only one wave is ready.
class Policy {
 public:
  virtual ~Policy() = default;
  virtual u32 pick(Choice choice) = 0;  // Returns the number of a bit of `ready`.
};

// A policy that has a constructor for these is given them.
struct Options {
  u32 two_level_waves = 2;
};

constexpr u32 oldest(u64 waves) { return std::countr_zero(waves); }

// The oldest of `waves` that is younger than all of `others`; failing that, the oldest.
constexpr u32 next_after(u64 others, u64 waves) {
  const u64 younger = waves & ~low_bits(std::bit_width(others));
  return oldest(younger != 0 ? younger : waves);
}

std::vector<std::string> policy_names();
std::unique_ptr<Policy> make_policy(std::string_view name, const Options& options = {});

}  // namespace lanewise::issue
