#include "codegen/analysis/loops.h"

namespace lanewise::codegen::analysis {
namespace {

// Union-find over blocks: the header of the outermost loop found so far around a block, or the block itself.
class OutermostHeaders {
 public:
  explicit OutermostHeaders(u32 block_count) : above_(block_count) {}

  void add(BlockId block, BlockId header) { above_[block] = header; }

  BlockId find(BlockId block) {
    BlockId root = block;
    while (above_[root]) root = above_[root];
    while (block != root) block = std::exchange(above_[block], root);
    return root;
  }

 private:
  IdVector<BlockId, BlockId> above_;
};

}  // namespace

Loops::Loops(const Cfg& cfg, const Dominators& dominators)
    : loop_of_(cfg.block_count()), position_(cfg.block_count(), BlockId::kNone) {
  find_loops(cfg, dominators);
  list_blocks(cfg);
}

// Inner loops first, each by walking backwards from its back edges and stepping over the loops inside it.
void Loops::find_loops(const Cfg& cfg, const Dominators& dominators) {
  OutermostHeaders outermost(cfg.block_count());
  std::vector<BlockId> work;
  for (size_t i = cfg.reverse_post_order().size(); i-- > 0;) {
    const BlockId header = cfg.reverse_post_order()[i];
    BlockId entering;
    for (const BlockId pred : cfg.preds(header)) {
      if (dominators.dominates(header, pred)) {
        work.push_back(pred);
      } else if (cfg.is_reachable(pred)) {
        entering = pred;
        if (cfg.order(pred) > i) is_reducible_ = false;
      }
    }
    if (work.empty()) continue;

    const bool has_preheader = cfg.preds(header).size() == work.size() + 1 && cfg.succs(entering).size() == 1;
    const LoopId loop = loop_of_[header] = loops_.push_back({.header = header,
                                                             .preheader = has_preheader ? entering : BlockId(),
                                                             .latch = work.size() == 1 ? work[0] : BlockId()});
    while (!work.empty()) {
      const BlockId block = outermost.find(work.back());
      work.pop_back();
      if (block == header || !cfg.is_reachable(block)) continue;
      (loop_of_[block] ? loops_[loop_of_[block]].parent : loop_of_[block]) = loop;
      outermost.add(block, header);
      work.insert(work.end(), cfg.preds(block).begin(), cfg.preds(block).end());
    }
  }
}

// Orders the blocks so that each loop is a slice.
void Loops::list_blocks(const Cfg& cfg) {
  IdVector<LoopId, u32> size(count());
  for (const BlockId block : cfg.reverse_post_order()) {
    if (loop_of(block)) ++size[loop_of(block)];
  }
  for (const LoopId loop : ids()) {
    if (loops_[loop].parent) size[loops_[loop].parent] += size[loop];
  }

  blocks_.resize(cfg.reverse_post_order().size());
  IdVector<LoopId, u32> next_in_loop(count());
  u32 next_outside = 0;
  const auto reserve = [&](LoopId loop, u32 blocks) {
    u32& next = loop ? next_in_loop[loop] : next_outside;
    return std::exchange(next, next + blocks);
  };
  for (const BlockId block : cfg.reverse_post_order()) {
    const LoopId id = loop_of(block);
    if (is_header(block)) {
      Loop& loop = loops_[id];
      if (loop.parent) loop.depth = loops_[loop.parent].depth + 1;
      next_in_loop[id] = reserve(loop.parent, size[id]);
      loop.blocks = std::span(blocks_).subspan(next_in_loop[id], size[id]);
    }
    position_[block] = reserve(id, 1);
    blocks_[position_[block]] = block;
  }
}

}  // namespace lanewise::codegen::analysis
