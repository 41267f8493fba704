// Runs the checks of one work-group. It is reused for the next group.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/exec/checks/check.h"

namespace lanewise::exec {

class Checker {
 public:
  void start(WorkGroup& group);
  void inspect(const Op& op, const Wave& wave, const Context& context);  // Throws a finding.
  void report_postponed() const { findings_.flush(); }

 private:
  void choose_checks(CheckKinds skipped);
  void inspect(const Op& op, const Wave& wave, const Context& context, const Facts& facts);

  std::optional<CheckKinds> skipped_;
  std::vector<std::unique_ptr<Check>> of_every_instruction_;
  std::vector<std::unique_ptr<Check>> of_memory_and_barriers_;
  std::span<const Facts> facts_;
  std::vector<u32> barriers_;  // By wave.
  size_t running_waves_ = 0;
  Findings findings_;
};

}  // namespace lanewise::exec
