#include "codegen/transform/uniform_regions.h"

#include <algorithm>

#include "codegen/analysis/uniformity.h"
#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {
namespace {

// Tells whether a branch's region holds a divergent branch. The region runs from the branch to its post-dominator, and
// takes in the whole of each loop that the branch decides to repeat.
class Regions {
 public:
  Regions(const analysis::ControlFlow& flow, const analysis::NestedOrder& order, const analysis::Uniformity& uniformity)
      : loops_(flow.loops), order_(order), post_dominators_(flow.cfg), divergent_before_(order.slot_count() + 1) {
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

 private:
  const analysis::Loops& loops_;
  const analysis::NestedOrder& order_;
  analysis::PostDominators post_dominators_;
  std::vector<u32> divergent_before_;  // By slot.
};

}  // namespace

void flag_uniform_branches(Function& function, const analysis::ControlFlow& flow, const analysis::NestedOrder& order,
                           UniformRegions policy) {
  const analysis::Uniformity uniformity(function, flow);
  std::optional<Regions> regions;
  if (policy == UniformRegions::Strict) regions.emplace(flow, order, uniformity);
  for (const BlockId block : function.layout) {
    Instr& branch = function.terminator(block);
    if (branch.op != Op::Branch) continue;
    const bool stays = policy != UniformRegions::Structurize && !uniformity.is_divergent_branch(block) &&
                       !(regions && regions->holds_divergence(block));
    branch.flags = stays ? ir::Uniform : 0;
  }
}

}  // namespace lanewise::codegen::transform
