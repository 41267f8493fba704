// Judges a suite's results against its baselines.
#pragma once

#include <string>
#include <vector>

#include "sim/experiment/regress/metrics.h"

namespace lanewise::regress {

struct Tolerance {
  f64 absolute = 0;
  f64 percent = 0;  // Of the baseline.
};

struct Measurement {
  Record record;        // Just its name if the case failed.
  std::string failure;  // Why it gave no result, or a wrong one.
  f64 seconds = 0;
  std::string note;  // That it is an estimate.
};

// One metric of a kernel that both sides have.
struct Change {
  enum class Kind : u8 { Same, Tolerated, Helped, Hurt };

  std::string kernel;
  size_t metric = 0;  // Index in kMetrics.
  f64 before = 0;
  f64 after = 0;
  Kind kind = Kind::Same;

  bool is_beyond_tolerance() const { return kind == Kind::Helped || kind == Kind::Hurt; }
};

struct Verdict {
  std::string name;
  std::string failure;                  // As in Measurement.
  std::vector<std::string> mismatches;  // What only one side has: the case, a kernel or a checked result.
  std::vector<Change> changes;
  f64 seconds = 0;
  std::string note;

  // A gain fails too: a baseline that did not follow it would hide a later loss.
  bool passed() const;
};

// One for each measurement, and then one for each baseline that has none.
std::vector<Verdict> judge(const std::vector<Measurement>& measurements, const std::vector<Record>& baselines,
                           const PerMetric<Tolerance>& tolerances);

}  // namespace lanewise::regress
