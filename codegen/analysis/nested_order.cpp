#include "codegen/analysis/nested_order.h"

namespace lanewise::codegen::analysis {

NestedOrder::NestedOrder(const ControlFlow& flow) : nodes_(flow.cfg.block_count()) {
  const Loops& loops = flow.loops;
  const std::span<const BlockId> order = flow.cfg.reverse_post_order();

  for (size_t i = order.size() - 1; i > 0; --i) {
    const BlockId block = order[i];
    Node& node = nodes_[block];
    if (loops.is_header(block)) ++node.size;
    node.parent = flow.dominators.idom(block);
    for (LoopId left = loops.loop_of(node.parent); !loops.contains(left, block); left = loops[left].parent) {
      node.parent = loops[left].header;
      node.follows_loop = true;
    }
    nodes_[node.parent].size += node.size;
    if (!node.follows_loop) nodes_[node.parent].loop_size += node.size;
  }

  block_at_.resize(nodes_[order[0]].size);
  IdVector<BlockId, std::array<u32, 2>> next_slot(flow.cfg.block_count());  // By `follows_loop`.
  for (const BlockId block : order) {
    Node& node = nodes_[block];
    if (node.parent) {
      u32& next = next_slot[node.parent][node.follows_loop];
      node.slot = std::exchange(next, next + node.size);
    }
    next_slot[block] = {node.slot + 1, back_edge_slot(block) + 1};
    block_at_[node.slot] = block;
    if (loops.is_header(block)) block_at_[back_edge_slot(block)] = block;
  }

  for (u32 at = 0; at < slot_count(); ++at) {
    if (!is_back_edge_slot(at)) blocks_.push_back(block_at(at));
  }
}

}  // namespace lanewise::codegen::analysis
