// A topological order of a reducible graph, back edges aside, in which control flow nests.
//
// A block is followed by its scope: the blocks that it dominates, without leaving the loop that it is in. A header's
// scope is its loop, then a slot that stands for the back edges, then what the loop as a whole dominates.
#pragma once

#include "codegen/analysis/loops.h"

namespace lanewise::codegen::analysis {

class NestedOrder {
 public:
  explicit NestedOrder(const ControlFlow& flow);

  std::span<const BlockId> blocks() const { return blocks_; }

  u32 slot_count() const { return block_at_.size(); }
  u32 slot(BlockId block) const { return nodes_[block].slot; }
  u32 scope_end(BlockId block) const { return nodes_[block].slot + nodes_[block].size; }
  BlockId parent(BlockId block) const { return nodes_[block].parent; }  // Whose scope it is directly in.

  u32 back_edge_slot(BlockId header) const { return nodes_[header].slot + nodes_[header].loop_size; }
  bool is_back_edge_slot(u32 at) const { return slot(block_at(at)) != at; }
  BlockId block_at(u32 at) const { return block_at_[at]; }  // The header, for a back-edge slot.

  // Where an edge leads: always to a later slot.
  u32 target_slot(BlockId from, BlockId to) const { return slot(to) <= slot(from) ? back_edge_slot(to) : slot(to); }

 private:
  struct Node {
    BlockId parent;
    bool follows_loop = false;  // It is outside the loop that its parent heads.
    u32 slot = 0;
    u32 size = 1;
    u32 loop_size = 1;
  };

  IdVector<BlockId, Node> nodes_;
  std::vector<BlockId> blocks_;
  std::vector<BlockId> block_at_;
};

}  // namespace lanewise::codegen::analysis
