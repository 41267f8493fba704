// Random bit patterns that favour the places where floating point goes wrong.
#pragma once

#include <array>
#include <random>

#include "isa/types.h"

namespace lanewise::isa {

inline std::mt19937_64 repeatable_random() {
  return std::mt19937_64(1);  // NOLINT(bugprone-random-generator-seed): a failure must show again.
}

class EdgeValues {
 public:
  // For a float of 16, 32 or 64 bits.
  u64 next(u32 bits) {
    const u32 fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
    const u64 top = low_bits(bits - 1 - fraction_bits);
    const u64 near = random_() % 4;
    const u64 noise = random_();
    const std::array<u64, 6> exponents = {0, near, top - near, top / 2 + near, random_() & top, random_() & top};
    const std::array<u64, 6> fractions = {0, near, ~near, noise, noise << random_() % fraction_bits, noise >> 1};
    const u64 fraction = fractions[random_() % 6] & low_bits(fraction_bits);
    return (random_() & 1) << (bits - 1) | exponents[random_() % 6] << fraction_bits | fraction;
  }

  u64 any() { return random_(); }

 private:
  std::mt19937_64 random_ = repeatable_random();
};

}  // namespace lanewise::isa
