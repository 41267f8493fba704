// What the two checks for missing waits share: each wave has a list of the loads that might not be done.
#pragma once

#include <vector>

#include "sim/exec/checks/check.h"

namespace lanewise::exec {

template <class Loads>
class WaitCheck final : public Check {
 public:
  void start(WorkGroup& group) override {
    waves_.resize(group.waves().size());
    for (Loads& loads : waves_) loads.clear();
  }

  void inspect(const Step& step) override {
    Loads& loads = waves_[step.wave.index];
    loads.check(step);
    loads.count(step);
  }

 private:
  std::vector<Loads> waves_;
};

}  // namespace lanewise::exec
