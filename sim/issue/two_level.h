// Waves form sets by age. Those of one set take turns until none of them is ready, and then the next set goes on, so
// the sets reach their long waits at different times (Narasiman and others, MICRO 2011).
#pragma once

#include "sim/issue/policy.h"

namespace lanewise::issue {

class TwoLevel final : public Policy {
 public:
  explicit TwoLevel(const Options& options) : set_waves_(options.two_level_waves) {}

 private:
  u32 pick(Choice choice) override {
    const u64 active = choice.last == 0 ? 0 : low_bits(set_waves_) << (oldest(choice.last) / set_waves_ * set_waves_);
    return (choice.ready & active) != 0 ? next_after(choice.last, choice.ready & active)
                                        : next_after(active, choice.ready);
  }

  u32 set_waves_;
};

}  // namespace lanewise::issue
