// Loop-closed SSA: every value that leaves a loop passes a phi in an exit block. That phi is where a value that is
// uniform inside the loop becomes one per lane.
#include "codegen/transform/close_loops.h"

#include <algorithm>
#include <map>

#include "codegen/transform/passes.h"
#include "codegen/transform/ssa_updater.h"

namespace lanewise::codegen::transform {
namespace {

class LoopCloser {
 public:
  LoopCloser(Function& function, const analysis::ControlFlow& flow)
      : function_(function), flow_(flow), loops_(flow.loops) {}

  u32 run() {
    for (const BlockId block : flow_.cfg.reverse_post_order()) {
      for (const ValueId id : function_[block].instrs) note_uses_by(id);
    }
    if (!open_uses_.empty()) find_followers();
    u32 count = 0;
    while (!open_uses_.empty()) {
      const auto first = open_uses_.extract(open_uses_.begin());
      count += close(first.key().first, first.key().second, first.mapped());
    }
    return count;
  }

 private:
  void note(Use use) {
    const ValueId value = function_[use.user].operands[use.index];
    const LoopId loop = function_[value].parent ? loops_.loop_of(function_[value].parent) : LoopId();
    if (!loops_.contains(loop, place_of(function_, use))) open_uses_[{loop, value}].push_back(use);
  }

  void note_uses_by(ValueId user) {
    for (u32 i = 0; i < function_[user].operands.size(); ++i) note({user, i});
  }

  void find_followers() {
    analysis::Lists<LoopId, BlockId>::Pairs followers;
    for (const BlockId block : flow_.dominators.preorder().subspan(1)) {
      LoopId left = loops_.loop_of(flow_.dominators.idom(block));
      for (; !loops_.contains(left, block); left = loops_[left].parent) followers.emplace_back(left, block);
    }
    followers_ = {loops_.count(), followers};
  }

  // No exit of the loop lies between a follower and the blocks that it dominates.
  BlockId follower_above(LoopId loop, BlockId block) const {
    const auto index = [&](BlockId b) { return flow_.dominators.preorder_index(b); };
    return *(std::ranges::upper_bound(followers_[loop], index(block), {}, index) - 1);
  }

  u32 close(LoopId loop, ValueId value, std::span<const Use> uses) {
    const auto is_inside = [&](BlockId block) { return loops_.contains(loop, block); };
    SsaUpdater updater(function_, flow_.cfg, value);
    updater.define(function_[value].parent, value);
    updater.needs_phi = [&](BlockId block) { return std::ranges::any_of(flow_.cfg.preds(block), is_inside); };
    updater.shortcut = [&](BlockId block) {
      const BlockId source = is_inside(block) ? function_[value].parent : follower_above(loop, block);
      return source == block ? BlockId() : source;
    };
    for (const Use use : uses) {
      function_[use.user].operands[use.index] = updater.at_start(place_of(function_, use));
      note(use);
    }
    for (const ValueId phi : updater.added_phis()) note_uses_by(phi);
    return updater.added_phis().size();
  }

  Function& function_;
  const analysis::ControlFlow& flow_;
  const analysis::Loops& loops_;
  std::map<std::pair<LoopId, ValueId>, std::vector<Use>> open_uses_;  // Inner loops first.
  analysis::Lists<LoopId, BlockId> followers_;  // Outside a loop, with their immediate dominator in it. In preorder.
};

}  // namespace

u32 close_loops(Function& function, const analysis::ControlFlow& flow) {
  return flow.loops.count() == 0 ? 0 : LoopCloser(function, flow).run();
}

u32 close_loops(Function& function) { return close_loops(function, analysis::ControlFlow(function)); }

}  // namespace lanewise::codegen::transform
