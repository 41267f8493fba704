// Replaces a branch around short arms of plain arithmetic by running both arms and selecting the results.
#include <algorithm>

#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

// In full-rate instructions. A masked `if` needs about as many: save EXEC, branch, restore, and the copies for phis.
constexpr u32 kBudget = 6;
// Where the branch alone keeps a loop of loads from being one block, which can be pipelined.
constexpr u32 kBudgetForPipelining = 12;
constexpr u32 kTooCostly = kBudgetForPipelining + 1;
constexpr size_t kWidestJoin = 8;
constexpr u32 kMostRounds = 3;  // One for each level of nesting.

u32 cost(const Function& function, const Instr& instr) {
  if (instr.op == Op::Jump) return 0;
  if (!is_movable(function, instr) || instr.rounding != ir::Rounding::Default || instr.has(ir::KeepDenormals))
    return kTooCostly;
  switch (instr.op) {
    case Op::Trunc:
    case Op::Bitcast:
    case Op::Extract:
    case Op::FNeg:
    case Op::FAbs: return 0;
    case Op::Mul:
    case Op::MulHiU:
    case Op::MulHiS:
    case Op::Machine: return 4 * instr.type.dwords();
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem:
    case Op::FDiv:
    case Op::FSqrt: return kTooCostly;
    default: return instr.type.dwords();
  }
}

class IfConverter {
 public:
  IfConverter(Function& function, const analysis::Cfg& cfg, BlockId head)
      : function_(function), cfg_(cfg), head_(head) {}

  bool run() {
    if (!find_shape() || total_cost() > (is_loop_of_loads() ? kBudgetForPipelining : kBudget)) return false;
    const ValueId branch = function_[head_].instrs.back();
    function_[head_].instrs.pop_back();
    ir::Builder builder(function_, head_);
    builder.location = function_[branch].location;
    for (const BlockId end : ends_) {
      if (end == head_) continue;
      std::vector<ValueId>& instrs = function_[end].instrs;
      for (size_t i = 0; i + 1 < instrs.size(); ++i) builder.keep(instrs[i]);
      instrs.erase(instrs.begin(), instrs.end() - 1);
    }
    for (const ValueId id : function_.phis(join_)) {
      const ValueId a = incoming(function_[id], ends_[0]);
      const ValueId b = incoming(function_[id], ends_[1]);
      const ValueId merged = a == b ? a : builder.select(function_[branch].operands[0], a, b);
      if (ends_[0] == head_ || ends_[1] == head_) {
        incoming(function_[id], head_) = merged;
      } else {
        add_incoming(function_[id], merged, head_);
      }
    }
    builder.keep(branch);
    make_jump(function_[branch], join_);
    return true;
  }

 private:
  bool is_arm(BlockId block) const {
    return cfg_.preds(block).size() == 1 && function_.terminator(block).op == Op::Jump;
  }

  bool find_shape() {
    const Instr& branch = function_.terminator(head_);
    if (branch.op != Op::Branch) return false;
    std::array<BlockId, 2> next;
    for (size_t side = 0; side < 2; ++side) {
      const BlockId block = branch.blocks[side];
      ends_[side] = is_arm(block) ? block : head_;
      next[side] = is_arm(block) ? function_.successors(block)[0] : block;
    }
    join_ = next[0];
    return next[0] == next[1] && cfg_.preds(join_).size() <= kWidestJoin;
  }

  bool is_loop_of_loads() const {
    const auto is_global_load = [&](ValueId id) {
      return function_[id].op == Op::Load && function_[id].memory.space == ir::AddressSpace::Global;
    };
    return std::ranges::count(cfg_.succs(join_), head_) > 0 &&
           std::ranges::any_of(function_[head_].instrs, is_global_load);
  }

  u32 total_cost() const {
    u32 total = 0;
    for (const BlockId end : ends_) {
      if (end == head_) continue;
      for (const ValueId id : function_[end].instrs) total += cost(function_, function_[id]);
    }
    for (const ValueId id : function_.phis(join_)) {
      if (incoming(function_[id], ends_[0]) != incoming(function_[id], ends_[1])) total += function_[id].type.dwords();
    }
    return total;
  }

  Function& function_;
  const analysis::Cfg& cfg_;
  BlockId head_;
  std::array<BlockId, 2> ends_;  // The join's predecessor on each side.
  BlockId join_;
};

}  // namespace

u32 convert_ifs(Function& function) {
  tidy_cfg(function);
  u32 count = 0;
  for (u32 round = 0; round < kMostRounds; ++round) {
    const analysis::Cfg cfg(function);
    const u32 before = count;
    for (const BlockId block : function.layout) count += IfConverter(function, cfg, block).run();
    if (count == before) break;
    simplify_cfg(function);
  }
  return count;
}

}  // namespace lanewise::codegen::transform
