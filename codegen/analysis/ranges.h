// Bounds and known bits of integers, from constants, work-item ids, launch bounds and the branches taken on the way.
//
// It is conditional: an edge that the bounds rule out adds nothing to a phi. An undefined value may be anything,
// except in a structured function, where it stands for a value that no lane uses.
#pragma once

#include "codegen/analysis/loops.h"

namespace lanewise::codegen::analysis {

struct Range {
  u64 unsigned_min = 0;
  u64 unsigned_max = 0;
  i64 signed_min = 0;
  i64 signed_max = 0;
  u64 possible_ones = 0;  // The other bits are always zero.

  std::optional<u64> constant() const {
    return unsigned_min == unsigned_max ? std::optional(unsigned_min) : std::nullopt;
  }
};

class Ranges {
 public:
  Ranges(const ir::Function& function, const ControlFlow& flow);

  // Holds at every use. Of a value that is not a scalar integer, or is newer than the analysis, it says nothing.
  Range of(ValueId value) const;
  u64 unsigned_max(ValueId value) const { return of(value).unsigned_max; }

  // Operand 0 or 1 where `user` runs, which may be narrower. Not for phis.
  Range of_operand(ValueId user, u32 index) const;

  // The numbers from `low` up to and including `high`, wrapping round if need be.
  struct Interval {
    u64 low = 0;
    u64 high = ~u64{0};
    u64 possible_ones = ~u64{0};

    bool operator==(const Interval&) const = default;
  };
  struct Facts {
    Interval value;
    std::array<Interval, 2> operands;
  };

 private:
  const ir::Function& function_;
  IdVector<ValueId, Facts> facts_;
};

}  // namespace lanewise::codegen::analysis
