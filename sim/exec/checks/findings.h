// Ends the run with a work-group's first finding.
#pragma once

#include <optional>
#include <string>

#include "sim/exec/checks/kinds.h"
#include "sim/exec/wave.h"

namespace lanewise::exec {

struct Finding {
  CheckKind kind = CheckKind::Bounds;
  Pc pc = 0;
  const Wave* wave = nullptr;
  u32 lane = 0;
  std::string what;
};

class Findings {
 public:
  [[noreturn]] void report(const Finding& finding) const;

  // For a use of LDS that nothing has written yet. If another wave writes it before the next barrier, the fault is
  // better named as a race, so this gives the other waves time to get there.
  void postpone(Finding finding, u32 barriers) {
    if (!postponed_) postponed_ = {std::move(finding), barriers};
  }

  bool is_postponing() const { return postponed_.has_value(); }

  // A wave that has passed so many barriers is about to run an instruction.
  void tick(u32 barriers) {
    if (postponed_ && (barriers > postponed_->barriers || --postponed_->patience == 0)) flush();
  }
  void flush() const {
    if (postponed_) report(postponed_->finding);
  }
  void clear() { postponed_.reset(); }

 private:
  struct Postponed {
    Finding finding;
    u32 barriers = 0;
    u32 patience = 1 << 20;  // In instructions: the value may keep its wave in a loop.
  };

  std::optional<Postponed> postponed_;
};

}  // namespace lanewise::exec
