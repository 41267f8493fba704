// What `lanewise explain` found: one run as configured, and one for each change.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/stats/result.h"

namespace lanewise::report {

inline constexpr std::string_view kExplanationSchema = "lanewise.explain/1";

struct Variant {
  enum class Status : u8 {
    Ran,
    DifferentOutput,  // Nothing checks the workload, and its buffers differ from the baseline's.
    WrongResult,
    Refused,
    Failed,
  };

  std::string key;  // The change, as `--set` takes it.
  std::string value;
  std::string change;  // In words: "cap VGPRs at 64".
  Status status = Status::Ran;
  std::string message;   // Why it is not ranked.
  stats::Result result;  // Empty unless the status is Ran.
};

struct Explanation {
  std::string workload;
  stats::Result baseline;
  std::vector<Variant> variants;  // Those that ran, fewest cycles first; then the others.
};

std::string explanation_text(const Explanation& explanation);
std::string explanation_json(const Explanation& explanation);

}  // namespace lanewise::report
