// The launches that --time-only names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::sampling {

class LaunchChoice {
 public:
  // Terms between commas: a kernel's name, a range of the run's launches, or NAME@RANGE for a range of that kernel's.
  // A range is 3, 0-7 or 10-, counted from 0.
  explicit LaunchChoice(std::string_view text);

  // Asked once about each launch of the run, in order.
  bool choose(std::string_view symbol);

  std::vector<std::string> unmatched() const;  // The terms that have chosen nothing.
  std::string text() const;

 private:
  struct Term {
    std::string text;
    std::string kernel;  // Empty for any.
    u64 first = 0;
    u64 last = ~u64{0};
    u64 seen = 0;  // Launches of that kernel so far.
  };

  static Term parse(const std::string& text);

  std::vector<Term> terms_;
};

}  // namespace lanewise::sampling
