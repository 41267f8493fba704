// Checks the structured form from the layout alone, sharing no logic with the structurizer.
#include <algorithm>

#include "codegen/analysis/verify.h"

namespace lanewise::codegen::analysis {
namespace {

using ir::Op;

class StructureChecker {
 public:
  StructureChecker(const ir::Function& function, const ControlFlow& flow)
      : function_(function),
        cfg_(flow.cfg),
        loops_(flow.loops),
        post_dominators_(flow.cfg),
        position_(function.block_count()),
        arm_of_(function.block_count()),
        arm_starting_at_(function.block_count()) {
    for (u32 i = 0; i < function.layout.size(); ++i) position_[function.layout[i]] = i;
  }

  std::optional<Flaw> run() {
    if (!loops_.is_reducible()) return Flaw{{}, "a cycle has several entries"};
    using Check = const char* (StructureChecker::*)(BlockId);
    for (const Check check : {&StructureChecker::check_block, &StructureChecker::check_loop_edges,
                              &StructureChecker::find_arms, &StructureChecker::check_arm_edges}) {
      for (const BlockId block : function_.layout) {
        if (const char* what = (this->*check)(block)) return Flaw{function_[block].instrs.back(), what};
      }
    }
    return find_open_value();
  }

 private:
  // An arm is named by its first block.
  struct Arm {
    BlockId branch;
    BlockId join;
    u32 end = 0;
  };

  bool masks(BlockId block) const {
    return function_.terminator(block).op == Op::Branch && !function_.terminator(block).has(ir::Uniform);
  }
  bool is_latch(BlockId block) const { return loops_.loop_of(block) && loops_[loops_.loop_of(block)].latch == block; }

  const char* check_block(BlockId block) {
    const Op op = function_.terminator(block).op;
    if (!cfg_.is_reachable(block)) return "the block is unreachable";
    if (op == Op::Switch || op == Op::Unreachable) return "structured code has no such terminator";
    if ((op == Op::Return) != (block == function_.layout.back())) return "the last block, and no other, must return";
    if (op == Op::Branch && cfg_.succs(block).size() != 2) return "a branch needs two different targets";
    if (loops_.is_header(block)) {
      const Loop& loop = loops_[loops_.loop_of(block)];
      if (!loop.preheader || !loop.latch) return "a loop needs a preheader and one back edge";
      if (position_[loop.latch] + 1 != position_[block] + loop.blocks.size()) return "the loop is not contiguous";
    }
    return nullptr;
  }

  const char* check_loop_edges(BlockId block) {
    if (!post_dominators_.post_dominates(function_.layout.back(), block)) return "the block never reaches the return";
    const LoopId own = loops_.loop_of(block);
    for (const BlockId next : cfg_.succs(block)) {
      const bool is_back_edge = own && loops_[own].header == next;
      if (position_[next] <= position_[block] && !is_back_edge) return "the layout is not topological";
      for (LoopId left = own; !loops_.contains(left, next); left = loops_[left].parent) {
        const BlockId latch = loops_[left].latch;
        if (block != latch && (masks(block) || masks(latch))) return "a divergent loop may be left only by its latch";
        if (loops_.loop_of(cfg_.preds(next).front()) != own) return "the loop's exit is not dedicated";
      }
    }
    for (const BlockId pred : cfg_.preds(block)) {
      const BlockId first = cfg_.preds(block).front();
      const bool is_exit = !loops_.contains(loops_.loop_of(first), block);
      if (is_exit && loops_.loop_of(pred) != loops_.loop_of(first)) return "the loop's exit is not dedicated";
    }
    return nullptr;
  }

  const char* find_arms(BlockId block) {
    while (!open_arms_.empty() && arm_starting_at_[open_arms_.back()].end <= position_[block]) open_arms_.pop_back();
    if (arm_starting_at_[block].branch) open_arms_.push_back(block);
    if (!open_arms_.empty()) arm_of_[block] = open_arms_.back();
    if (!masks(block) || is_latch(block)) return nullptr;

    const BlockId join = post_dominators_.ipdom(block);
    if (cfg_.preds(join).size() != 2 || loops_.is_header(join)) return "a join needs exactly two predecessors";
    u32 end = position_[join];
    for (const BlockId arm : {function_.successors(block)[1], function_.successors(block)[0]}) {
      if (arm == join) continue;
      if (position_[arm] >= end) return "the true arm, the false arm and the join must come in that order";
      arm_starting_at_[arm] = {.branch = block, .join = join, .end = std::exchange(end, position_[arm])};
    }
    return end == position_[block] + 1 ? nullptr : "the arms must follow their branch";
  }

  const char* check_arm_edges(BlockId block) {
    const BlockId own = arm_of_[block];
    for (const BlockId next : cfg_.succs(block)) {
      const bool opens = arm_starting_at_[next].branch == block;
      const bool closes =
          own && arm_starting_at_[own].join == next && arm_of_[next] == arm_of_[arm_starting_at_[own].branch];
      if (arm_of_[next] != own && !opens && !closes) return "the edge enters or leaves a divergent arm";
    }
    return nullptr;
  }

  std::optional<Flaw> find_open_value() const {
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) {
        const ir::Instr& instr = function_[id];
        for (size_t i = 0; i < instr.operands.size(); ++i) {
          const BlockId from = function_[instr.operands[i]].parent;
          if (!from || loops_.contains(loops_.loop_of(from), instr.op == Op::Phi ? instr.blocks[i] : block)) continue;
          return Flaw{id, "a value leaves its loop without an exit phi"};
        }
      }
    }
    return std::nullopt;
  }

  const ir::Function& function_;
  const Cfg& cfg_;
  const Loops& loops_;
  PostDominators post_dominators_;
  IdVector<BlockId, u32> position_;
  IdVector<BlockId, BlockId> arm_of_;  // The innermost.
  IdVector<BlockId, Arm> arm_starting_at_;
  std::vector<BlockId> open_arms_;
};

}  // namespace

std::optional<Flaw> find_structure_flaw(const ir::Function& function, const ControlFlow& flow) {
  return StructureChecker(function, flow).run();
}

}  // namespace lanewise::codegen::analysis
