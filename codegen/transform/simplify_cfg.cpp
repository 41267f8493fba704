// Folds branches whose way is known, drops unreachable blocks, merges straight lines and bypasses empty arms.
// Empty joins and loop headers stay: removing them would change where lanes meet again.
#include <algorithm>

#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

using analysis::Cfg;

// A round takes linear time, and only nests of empty regions need more than two.
constexpr u32 kMostRounds = 4;

BlockId known_target(const Function& function, const Instr& terminator) {
  const Instr& selector = function[terminator.operands[0]];
  if (selector.op == Op::Undef) return terminator.blocks.back();
  if (selector.op != Op::Const) return {};
  if (terminator.op == Op::Branch) return terminator.blocks[selector.imm != 0 ? 0 : 1];
  const auto* match = std::find(terminator.operands.begin() + 1, terminator.operands.end(), terminator.operands[0]);
  return terminator.blocks[match == terminator.operands.end() ? 0 : match - terminator.operands.begin()];
}

// No lane takes an edge to a block that holds only `unreachable`, so the edge may as well go where another does.
bool avoid_dead_ends(const Function& function, Instr& terminator) {
  const auto is_dead_end = [&](BlockId block) { return function[function[block].instrs[0]].op == Op::Unreachable; };
  const auto* live = std::ranges::find_if_not(terminator.blocks, is_dead_end);
  if (live == terminator.blocks.end() || std::ranges::none_of(terminator.blocks, is_dead_end)) return false;
  std::ranges::replace_if(terminator.blocks, is_dead_end, BlockId(*live));
  return true;
}

u32 fold_branches(Function& function) {
  u32 count = 0;
  for (const BlockId block : function.layout) {
    Instr& terminator = function.terminator(block);
    if (terminator.op != Op::Branch && terminator.op != Op::Switch) continue;
    const BlockId target = known_target(function, terminator);
    if (target) make_jump(terminator, target);
    count += target || avoid_dead_ends(function, terminator);
  }
  return count;
}

// Takes the blocks that have a successor in `heirs` out of the layout, and gives that block their phi entries.
u32 retire_blocks(Function& function, const BlockMap& heirs) {
  const u32 count = std::erase_if(function.layout, [&](BlockId block) { return static_cast<bool>(heirs[block]); });
  for (const BlockId block : function.layout) {
    for (const ValueId phi : function.phis(block)) {
      for (BlockId& from : function[phi].blocks) from = heirs[from] ? heirs[from] : from;
    }
  }
  return count;
}

u32 merge_straight_lines(Function& function, const Cfg& cfg) {
  BlockMap heirs(function.block_count());
  Replacements replacements(function);
  for (const BlockId block : function.layout) {
    if (heirs[block]) continue;
    ir::Builder builder(function, block);
    while (function.terminator(block).op == Op::Jump && cfg.preds(function.successors(block)[0]).size() == 1) {
      const BlockId next = function.successors(block)[0];
      heirs[next] = block;
      function.terminator(block).parent = {};
      function[block].instrs.pop_back();
      for (const ValueId id : std::exchange(function[next].instrs, {})) {
        if (function[id].op == Op::Phi) replacements.replace(id, function[id].operands[0]);
        builder.keep(id);
      }
    }
  }
  const u32 count = retire_blocks(function, heirs);
  replacements.apply();
  return count;
}

u32 bypass_empty_arms(Function& function, const Cfg& cfg) {
  BlockMap heirs(function.block_count());
  for (const BlockId block : function.layout) {
    Instr& branch = function.terminator(block);
    if (branch.op != Op::Branch) continue;
    for (size_t side = 0; side < 2; ++side) {
      const BlockId arm = branch.blocks[side];
      const Instr& first = function[function[arm].instrs[0]];
      if (first.op != Op::Jump || cfg.preds(arm).size() != 1) continue;
      if (first.blocks[0] == branch.blocks[1 - side] && !function.phis(first.blocks[0]).empty()) continue;
      heirs[arm] = block;
      branch.blocks[side] = first.blocks[0];
    }
  }
  return retire_blocks(function, heirs);
}

}  // namespace

u32 simplify_cfg(Function& function) {
  u32 count = 0;
  for (u32 round = 1;; ++round) {
    count += fold_branches(function);
    count += tidy_cfg(function);
    if (round > kMostRounds) return count;
    // Merging leaves every remaining block as many predecessors as it had.
    const Cfg cfg(function);
    u32 removed = merge_straight_lines(function, cfg);
    removed += bypass_empty_arms(function, cfg);
    if (removed == 0) return count;
    count += removed;
  }
}

}  // namespace lanewise::codegen::transform
