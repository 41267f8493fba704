// Moves arithmetic that is the same in every iteration to the preheader of the outermost loop for which that holds.
// Needs `simplify-loops`. Code that an iteration may skip stays, since hoisting it would cost time and a register for
// a gain that may never come.
#include <algorithm>

#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

BlockId best_block(const Function& function, const analysis::ControlFlow& flow, const Instr& instr) {
  BlockId block = instr.parent;
  for (LoopId id = flow.loops.loop_of(block); id; id = flow.loops.loop_of(block)) {
    const analysis::Loop& loop = flow.loops[id];
    const auto varies = [&](ValueId operand) {
      return function[operand].parent && flow.loops.contains(id, function[operand].parent);
    };
    if (!loop.preheader || !loop.latch || !flow.dominators.dominates(block, loop.latch)) break;
    if (std::ranges::any_of(instr.operands, varies)) break;
    block = loop.preheader;
  }
  return block;
}

}  // namespace

u32 hoist_invariants(Function& function) {
  const analysis::ControlFlow flow(function);
  u32 count = 0;
  for (const BlockId block : flow.cfg.reverse_post_order()) {
    if (!flow.loops.loop_of(block)) continue;
    count += std::erase_if(function[block].instrs, [&](ValueId id) {
      Instr& instr = function[id];
      if (is_movable(function, instr)) instr.parent = best_block(function, flow, instr);
      if (instr.parent == block) return false;
      std::vector<ValueId>& instrs = function[instr.parent].instrs;
      instrs.insert(instrs.end() - 1, id);
      return true;
    });
  }
  return count;
}

}  // namespace lanewise::codegen::transform
