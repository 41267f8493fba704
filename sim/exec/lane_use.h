// Accounts for the lanes that sit idle: how many, on which branch's account, and whether other waves could fill them.
// A wave with all of its lanes on costs nothing here. Internal to sim/exec.
#pragma once

#include <array>
#include <vector>

#include "sim/exec/op.h"
#include "sim/stats/execution.h"

namespace lanewise::exec {

class LaneUse {
 public:
  explicit LaneUse(const Program& program);

  // The wave has run [first, end) with only the lanes of `exec`.
  void count_partial(Wave& wave, Pc first, Pc end, u64 exec);

  // The instruction at `pc` has changed EXEC.
  void switch_lanes(Wave& wave, Pc pc, u64 before, u64 after);

  // `total` must have its count of vector instructions.
  void add_to(stats::Execution& total) const;

 private:
  void charge(const IdleLanes& idle, const IdleLanes::Set& set, u64 lanes);

  const Code& code_;
  u32 wave_size_;
  std::array<u64, isa::kMaxWaveSize> partial_ = {};  // Vector instructions by active lanes.
  std::vector<u64> lost_;                            // By Pc.
  u64 unfilled_ = 0;
  u64 mergeable_ = 0;
};

}  // namespace lanewise::exec
