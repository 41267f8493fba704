// A line on stderr that shows how far a long run is. It shows nothing unless stderr is a terminal.
#pragma once

#include <chrono>
#include <string_view>

#include "isa/types.h"

namespace lanewise::report {

class ProgressLine {
 public:
  explicit ProgressLine(bool wanted);
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  // Redraws at most a few times a second, so it is cheap to call often.
  void update(std::string_view kernel, u64 groups_done, u64 groups);

  // Call before anything else may be printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  bool visible_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace lanewise::report
