// Says on stderr how far a sweep is, and which points fail.
#pragma once

#include <chrono>
#include <string_view>

#include "sim/experiment/sweep/plan.h"
#include "sim/experiment/sweep/record.h"

namespace lanewise::sweep {

class Progress {
 public:
  Progress(const Experiment& experiment, size_t points);
  ~Progress() { erase(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void finished(const Point& point, const Record& record);
  void say(std::string_view line);

 private:
  using Clock = std::chrono::steady_clock;

  void erase() const;

  const Experiment& experiment_;
  size_t points_;
  size_t done_ = 0;
  size_t failed_ = 0;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace lanewise::sweep
