// Tells a scheduler without timing that a wave is only polling, so that its turn is better given to another.
#pragma once

#include <vector>

#include "sim/exec/executor.h"

namespace lanewise::exec {

class SpinProbe {
 public:
  explicit SpinProbe(const Launch& launch) : launch_(launch) {}

  // Whether the wave is near a read that can see another group's store.
  bool may_spin(const Wave& wave) const;

  // Runs the wave round a short loop, adds to `executed`, and returns whether its registers stay as they are.
  bool spins(Executor& executor, Wave& wave, u64 cycle, u64& executed);

 private:
  bool repeats(Executor& executor, Wave& wave, u64 cycle, u64& executed);

  const Launch& launch_;
  std::vector<u32> vgprs_;
};

}  // namespace lanewise::exec
