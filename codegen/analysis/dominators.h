// Dominator and post-dominator trees.
#pragma once

#include "codegen/analysis/cfg.h"

namespace lanewise::codegen::analysis {

class Dominators {
 public:
  explicit Dominators(const Cfg& cfg);

  BlockId idom(BlockId block) const { return nodes_[block].idom; }  // None for the entry and unreachable blocks.

  // A block dominates itself. False if either is unreachable.
  bool dominates(BlockId a, BlockId b) const { return nodes_[b].first - nodes_[a].first < nodes_[a].size; }

  // Each block before those that it dominates, and siblings in reverse post-order.
  std::span<const BlockId> preorder() const { return preorder_; }
  u32 preorder_index(BlockId block) const { return nodes_[block].first; }

 private:
  struct Node {
    BlockId idom;
    u32 first = BlockId::kNone;  // In the preorder.
    u32 size = 0;
  };

  IdVector<BlockId, Node> nodes_;
  std::vector<BlockId> preorder_;
};

// Paths end at blocks without successors. A block that reaches none has no post-dominator and is none.
class PostDominators {
 public:
  explicit PostDominators(const Cfg& cfg);

  BlockId ipdom(BlockId block) const { return tree_.idom(block) == end_ ? BlockId() : tree_.idom(block); }
  bool post_dominates(BlockId a, BlockId b) const { return tree_.dominates(a, b); }

 private:
  BlockId end_;
  Dominators tree_;
};

}  // namespace lanewise::codegen::analysis
