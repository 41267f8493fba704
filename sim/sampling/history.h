// What earlier launches of one kernel and shape took, and how far that has predicted the later ones.
#pragma once

#include <deque>

#include "sim/sampling/measurement.h"
#include "sim/sampling/probe.h"

namespace lanewise::sampling {

class History {
 public:
  // Instruction counts that are this close stand for the same work.
  static constexpr f64 kSameWork = 0.05;

  // Whether the next launch should be timed.
  bool is_due() const { return skips_left_ == 0; }

  // The measurement whose counts are most like `execution` times `factor`. There must be one.
  const Measurement& nearest(const stats::Execution& execution, f64 factor = 1) const;

  // Each timed launch that was predicted well doubles the number that are skipped before the next.
  void add_timed(Measurement measurement, const stats::Execution& execution);
  void add_skipped(const stats::Execution& execution);

  Probe probe;  // Of the last launch that was due.

 private:
  std::deque<Measurement> measurements_;  // Newest first.
  u32 good_predictions_ = 0;              // In a row.
  u32 surprises_ = 0;                     // Skipped launches whose work had not been seen.
  u32 skips_left_ = 0;
};

}  // namespace lanewise::sampling
