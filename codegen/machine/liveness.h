// Which registers are live at the edges of each block: vector ones along the lane's graph, scalar ones along the
// wave's.
#pragma once

#include <optional>
#include <span>

#include "codegen/analysis/lists.h"
#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

class Liveness {
 public:
  // With `graph`, it follows only the registers and slots that flow along the same graph as that class.
  explicit Liveness(const Function& function, std::optional<RegClass> graph = {});

  bool follows(RegClass kind) const { return !graph_ || is_vector(kind) == is_vector(*graph_); }

  // Both are sorted. A phi's result is not live into its block, and its source is live out of that predecessor only.
  std::span<const Reg> live_in(BlockId block) const { return sets_[entry_of(block)]; }
  std::span<const Reg> live_out(BlockId block) const { return sets_[exit_of(block)]; }

 private:
  class Walk;
  using Edge = Id<struct BlockEdgeTag>;

  static Edge entry_of(BlockId block) { return {2 * block.index}; }
  static Edge exit_of(BlockId block) { return {2 * block.index + 1}; }

  std::optional<RegClass> graph_;
  analysis::Lists<Edge, Reg> sets_;
};

IdVector<Reg, BlockId> defining_blocks(const Function& function);

}  // namespace lanewise::codegen::mir
