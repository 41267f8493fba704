// Which values and branches may differ between the lanes that execute them together.
//
// Divergence starts at lane ids, parameters, call results, atomics, private and flat loads and lane shuffles. It
// spreads to users (data), to the phis where the two sides of a divergent branch meet (control), and to users outside
// a loop that lanes leave in different iterations (temporal). A phi whose operands are one value or undefined is as
// uniform as that value.
//
// A Branch flagged Uniform is never divergent, even where its condition is not known to be uniform. In a structured
// function every other Branch is. An irreducible function with a divergent branch gets a coarse answer.
#pragma once

#include "codegen/analysis/loops.h"

namespace lanewise::codegen::analysis {

class Uniformity {
 public:
  explicit Uniformity(const ir::Function& function) : Uniformity(function, ControlFlow(function)) {}
  Uniformity(const ir::Function& function, const ControlFlow& flow);

  // A value made after the analysis counts as uniform, which suits new constants.
  bool is_divergent(ValueId value) const { return values_.has(value) && values_[value]; }
  bool is_divergent_branch(BlockId block) const { return branches_[block]; }

 private:
  IdVector<ValueId, bool> values_;
  IdVector<BlockId, bool> branches_;
};

}  // namespace lanewise::codegen::analysis
