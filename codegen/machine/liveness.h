// Which registers are live at the edges of each block: vector ones along the lane's graph, scalar ones along the
// wave's.
#pragma once

#include <span>
#include <vector>

#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

class Liveness {
 public:
  explicit Liveness(const Function& function);

  // Both are sorted. A phi's result is not live into its block, and its source is live out of that predecessor only.
  std::span<const Reg> live_in(BlockId block) const { return live_in_[block]; }
  std::span<const Reg> live_out(BlockId block) const { return live_out_[block]; }

 private:
  void extend_to_entry(const Function& function, Reg reg, BlockId defined_in, std::vector<BlockId>& pending);

  IdVector<BlockId, std::vector<Reg>> live_in_;
  IdVector<BlockId, std::vector<Reg>> live_out_;
};

IdVector<Reg, BlockId> defining_blocks(const Function& function);

}  // namespace lanewise::codegen::mir
