#include "codegen/transform/uniform_regions.h"

#include <algorithm>

#include "codegen/analysis/exits.h"
#include "codegen/analysis/uniformity.h"
#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {
namespace {

// Tells whether a branch's region holds a divergent branch. The region runs from the branch to its post-dominator, and
// takes in the whole of each loop that the branch decides to repeat.
class Regions {
 public:
  Regions(const analysis::ControlFlow& flow, const analysis::NestedOrder& order, const analysis::Uniformity& uniformity)
      : flow_(flow),
        loops_(flow.loops),
        order_(order),
        post_dominators_(flow.cfg),
        exits_(analysis::count_exits(flow)),
        divergent_before_(order.slot_count() + 1),
        strays_(flow.cfg.block_count()) {
    find_strays();
    for (u32 slot = 0; slot < order.slot_count(); ++slot) {
      const bool diverges = !order.is_back_edge_slot(slot) && uniformity.is_divergent_branch(order.block_at(slot));
      divergent_before_[slot + 1] = divergent_before_[slot] + diverges;
    }
  }

  bool holds_divergence(BlockId branch) const {
    const BlockId end = post_dominators_.ipdom(branch);
    const auto is_ahead = [&](LoopId loop) { return loops_.contains(loop, end) && loops_[loop].header != end; };
    BlockId first = branch;
    for (LoopId loop = loops_.loop_of(branch); loop && !is_ahead(loop); loop = loops_[loop].parent) {
      first = loops_[loop].header;
    }
    const u32 last = std::min(order_.target_slot(first, end), order_.scope_end(first));
    return divergent_before_[last] > divergent_before_[order_.slot(first)];
  }

  // Whether every other branch of its region lies in a sub-region: one with a single entry and a single exit.
  bool is_alone(BlockId branch) const {
    const LoopId loop = loops_.loop_of(branch);
    const std::span<const BlockId> sides = flow_.cfg.succs(branch);
    if (std::ranges::any_of(sides, [&](BlockId side) { return !loops_.contains(loop, side); })) {
      return exits_[loop] == 1 && flow_.dominators.dominates(branch, loops_[loop].latch);
    }
    return std::ranges::all_of(sides, [&](BlockId side) {
      return side == post_dominators_.ipdom(branch) || (flow_.dominators.idom(side) == branch && !strays_[side]);
    });
  }

 private:
  void find_strays() {
    BlockMap last_target(flow_.cfg.block_count());
    const analysis::Dominators& tree = flow_.dominators;
    for (const BlockId target : flow_.cfg.reverse_post_order()) {
      for (BlockId block : flow_.cfg.preds(target)) {
        for (; !tree.dominates(block, target) && last_target[block] != target; block = tree.idom(block)) {
          last_target[block] = target;
          strays_[block] |= target != post_dominators_.ipdom(tree.idom(block));
        }
      }
    }
  }

  const analysis::ControlFlow& flow_;
  const analysis::Loops& loops_;
  const analysis::NestedOrder& order_;
  analysis::PostDominators post_dominators_;
  IdVector<LoopId, u32> exits_;
  std::vector<u32> divergent_before_;  // By slot.
  IdVector<BlockId, bool> strays_;  // An edge leaves what it dominates, and not for the end of its dominator's region.
};

}  // namespace

void flag_uniform_branches(Function& function, const analysis::ControlFlow& flow, const analysis::NestedOrder& order,
                           UniformRegions policy) {
  const analysis::Uniformity uniformity(function, flow);
  std::optional<Regions> regions;
  if (policy == UniformRegions::Strict || policy == UniformRegions::Relaxed) regions.emplace(flow, order, uniformity);
  const auto may_stay = [&](BlockId block) {
    if (!regions) return policy == UniformRegions::All;
    return !regions->holds_divergence(block) || (policy == UniformRegions::Relaxed && regions->is_alone(block));
  };
  for (const BlockId block : function.layout) {
    Instr& branch = function.terminator(block);
    if (branch.op != Op::Branch) continue;
    branch.flags = !uniformity.is_divergent_branch(block) && may_stay(block) ? ir::Uniform : 0;
  }
}

}  // namespace lanewise::codegen::transform
