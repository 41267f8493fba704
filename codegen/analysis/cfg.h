// A snapshot of a control-flow graph. Like every analysis, it does not follow later changes to the function.
#pragma once

#include "codegen/analysis/lists.h"
#include "codegen/ir/function.h"

namespace lanewise::codegen::analysis {

using ir::BlockId;
using ir::ValueId;

class Cfg {
 public:
  using Edges = Lists<BlockId, BlockId>::Pairs;  // (from, to)

  explicit Cfg(const ir::Function& function);
  Cfg(u32 block_count, BlockId entry, const Edges& edges);  // Any other graph, such as the wave's.

  u32 block_count() const { return order_.size(); }
  BlockId entry() const { return reverse_post_order_.front(); }

  // Each neighbour once, however many edges lead there. Predecessors include unreachable ones.
  std::span<const BlockId> preds(BlockId block) const { return preds_[block]; }
  std::span<const BlockId> succs(BlockId block) const { return succs_[block]; }

  // The reachable blocks. Where there is a choice, a block's first successor comes first.
  std::span<const BlockId> reverse_post_order() const { return reverse_post_order_; }
  u32 order(BlockId block) const { return order_[block]; }
  bool is_reachable(BlockId block) const { return order_[block] != BlockId::kNone; }

 private:
  Lists<BlockId, BlockId> preds_;
  Lists<BlockId, BlockId> succs_;
  std::vector<BlockId> reverse_post_order_;
  IdVector<BlockId, u32> order_;
};

}  // namespace lanewise::codegen::analysis
