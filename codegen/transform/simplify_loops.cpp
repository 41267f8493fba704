// Gives every loop a preheader, one back edge and dedicated exits: an exit block's predecessors are all in one loop.
#include <map>

#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

using analysis::ControlFlow;

u32 simplify_headers(Function& function, const ControlFlow& flow) {
  u32 count = 0;
  for (const LoopId id : flow.loops.ids()) {
    const analysis::Loop& loop = flow.loops[id];
    std::vector<BlockId> inside;
    std::vector<BlockId> outside;
    for (const BlockId pred : flow.cfg.preds(loop.header)) {
      (flow.loops.contains(id, pred) ? inside : outside).push_back(pred);
    }
    if (!loop.preheader) count += split_predecessors(function, loop.header, {&outside, 1}, "preheader").size();
    if (!loop.latch) count += split_predecessors(function, loop.header, {&inside, 1}, "latch").size();
  }
  return count;
}

u32 dedicate_exits(Function& function, const ControlFlow& flow) {
  u32 count = 0;
  for (const BlockId block : flow.cfg.reverse_post_order()) {
    std::map<LoopId, std::vector<BlockId>> leaving;
    for (const BlockId pred : flow.cfg.preds(block)) {
      const LoopId loop = flow.loops.loop_of(pred);
      if (!flow.loops.contains(loop, block)) leaving[loop].push_back(pred);
    }
    if (leaving.empty() || leaving.begin()->second.size() == flow.cfg.preds(block).size()) continue;
    std::vector<std::vector<BlockId>> groups;
    for (auto& [loop, preds] : leaving) groups.push_back(std::move(preds));
    count += split_predecessors(function, block, groups, "exit").size();
  }
  return count;
}

}  // namespace

u32 simplify_loops(Function& function) {
  std::optional<ControlFlow> flow(function);
  if (flow->cfg.reverse_post_order().size() != function.layout.size()) {
    tidy_cfg(function);
    flow.emplace(function);
  }
  u32 count = simplify_headers(function, *flow);
  if (count != 0) flow.emplace(function);
  count += dedicate_exits(function, *flow);
  if (count != 0) tidy_cfg(function);
  return count;
}

}  // namespace lanewise::codegen::transform
