// Compares a buffer with what it should hold.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/experiment/contents.h"

namespace lanewise::experiment {

// An element is right if it is within atol + rtol * |expected|, or within `ulp` steps of its type. NaN matches NaN.
struct Tolerance {
  f64 rtol = 0;
  f64 atol = 0;
  u64 ulp = 0;

  bool accepts(const ElementType& type, u64 actual_bits, u64 expected_bits) const;
};

// Takes a buffer's bytes in order, a piece at a time.
class Comparison {
 public:
  Comparison(const Contents& expected, Tolerance tolerance) : expected_(expected), tolerance_(tolerance) {}

  void add(std::span<const u8> actual);

  // Empty if every element was right. `name` is the buffer's.
  std::optional<std::string> mismatch(std::string_view name) const;

 private:
  const Contents& expected_;
  Tolerance tolerance_;
  u64 compared_ = 0;
  u64 wrong_ = 0;
  u64 first_wrong_ = 0;
  u64 first_wrong_bits_ = 0;
};

}  // namespace lanewise::experiment
