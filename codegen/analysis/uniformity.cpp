#include "codegen/analysis/uniformity.h"

#include <map>

#include "codegen/analysis/nested_order.h"
#include "codegen/analysis/uses.h"

namespace lanewise::codegen::analysis {
namespace {

using ir::Op;

bool is_source_of_divergence(const ir::Function& function, const ir::Instr& instr) {
  switch (instr.op) {
    case Op::Special: {
      const auto special = static_cast<ir::Special>(instr.imm);
      return special <= ir::Special::ItemIdZ || special == ir::Special::LaneId;
    }
    case Op::Load:
      return instr.memory.space == ir::AddressSpace::Private || instr.memory.space == ir::AddressSpace::Flat;
    case Op::Machine: return !instr.is_pure() || instr.opcode->name.starts_with("v_mbcnt");
    case Op::Branch: return function.is_structured;
    case Op::Param:
    case Op::Call:
    case Op::Assembly:
    case Op::Atomic:
    case Op::CmpSwap:
    case Op::WriteLane:
    case Op::BPermute:
    case Op::Permute:
    case Op::Swizzle:
    case Op::Dpp: return true;
    default: return false;
  }
}

bool is_always_uniform(const ir::Instr& instr) {
  return instr.op == Op::Ballot || instr.op == Op::ReadFirstLane || instr.op == Op::ReadLane ||
         ((instr.op == Op::Branch || instr.op == Op::Assembly) && instr.has(ir::Uniform));
}

bool merges_different_values(const ir::Function& function, const ir::Instr& phi) {
  ValueId seen;
  for (const ValueId operand : phi.operands) {
    if (function[operand].op == Op::Undef) continue;
    if (seen && seen != operand) return true;
    seen = operand;
  }
  return false;
}

// Finds where lanes that a branch has parted meet again. It gives each side a label and carries the labels forwards
// in nested order; a slot that two labels reach is a join, and starts a label of its own. A block's whole scope shares
// its label, so the search steps straight to the scope's frontier. It searches one loop at a time, from the inside out.
class JoinFinder {
 public:
  struct Result {
    llvm::SmallVector<BlockId> joins;           // May leave out those that an earlier search found.
    llvm::SmallVector<LoopId> divergent_loops;  // Each is reported once.
  };

  explicit JoinFinder(const ControlFlow& flow)
      : flow_(flow),
        order_(flow),
        leaves_loop_(flow.cfg.block_count()),
        is_divergent_(flow.loops.count()),
        holders_(order_.slot_count()),
        searched_(order_.slot_count()) {
    find_frontiers();
  }

  Result find(BlockId branch) {
    Result result;
    const LoopId loop = flow_.loops.loop_of(branch);
    for (const BlockId next : flow_.cfg.succs(branch)) {
      const u32 slot = order_.target_slot(branch, next);
      is_beyond(loop, slot) ? leave_loop(slot) : start_label(slot);
    }
    while (label_count_ > 1 && !repeats_a_search()) {
      const auto [slot, label] = *pending_.begin();
      pending_.erase(pending_.begin());
      const BlockId block = order_.block_at(slot);
      if (order_.is_back_edge_slot(slot)) {
        diverge(flow_.loops.loop_of(block), result);
      } else {
        for (const u32 next : frontiers_[block]) reach(next, label, result);
        if (leaves_loop_[block]) leave_loop(label);
      }
      release(label);
    }
    for (const auto& [slot, label] : std::exchange(pending_, {})) release(label);
    release_leavers();
    return result;
  }

 private:
  struct Search {
    u32 last_slot = 0;
    bool has_leavers = false;

    bool operator==(const Search&) const = default;
  };

  bool is_beyond(LoopId loop, u32 slot) const { return loop && slot > order_.back_edge_slot(flow_.loops[loop].header); }

  // Whether an earlier search stood at the same one or two slots, each with a label of its own, so that this one would
  // find nothing new. In a long chain of exits, every branch would otherwise walk the rest of it.
  bool repeats_a_search() {
    const auto [first, last] = std::pair(*pending_.begin(), *pending_.rbegin());
    if (pending_.size() > 2 || holders_[first.second] > 1 || holders_[last.second] > 1) return false;
    const Search search{last.first, !leavers_.empty()};
    return std::exchange(searched_[first.first], search) == search;
  }

  void find_frontiers() {
    Lists<BlockId, u32>::Pairs frontiers;
    Lists<LoopId, u32>::Pairs exits;
    IdVector<BlockId, u32> last_added(flow_.cfg.block_count());
    for (u32 slot = 1; slot < order_.slot_count(); ++slot) {
      const BlockId to = order_.block_at(slot);
      for (BlockId scope : flow_.cfg.preds(to)) {
        if (!flow_.cfg.is_reachable(scope) || order_.target_slot(scope, to) != slot) continue;
        for (LoopId loop = flow_.loops.loop_of(scope); is_beyond(loop, slot); loop = flow_.loops[loop].parent) {
          const BlockId header = flow_.loops[loop].header;
          while (scope != header && !std::exchange(leaves_loop_[scope], true)) scope = order_.parent(scope);
          scope = header;
          exits.emplace_back(loop, slot);
        }
        for (; order_.scope_end(scope) <= slot; scope = order_.parent(scope)) {
          if (std::exchange(last_added[scope], slot) == slot) break;
          frontiers.emplace_back(scope, slot);
        }
      }
    }
    frontiers_ = {flow_.cfg.block_count(), frontiers};
    exits_ = {flow_.loops.count(), exits};
  }

  // Some lanes go round again while others have left, so any exit may be taken more than once.
  void diverge(LoopId loop, Result& result) {
    release_leavers();
    if (std::exchange(is_divergent_[loop], true)) return;
    result.divergent_loops.push_back(loop);
    for (const u32 exit : exits_[loop]) {
      is_beyond(flow_.loops[loop].parent, exit) ? leave_loop(exit) : make_join(exit, result);
    }
  }

  void leave_loop(u32 label) { hold(leavers_.emplace_back(label)); }
  void release_leavers() {
    for (; !leavers_.empty(); leavers_.pop_back()) release(leavers_.back());
  }

  void hold(u32 label) { label_count_ += holders_[label]++ == 0; }
  void release(u32 label) { label_count_ -= --holders_[label] == 0; }

  void start_label(u32 slot) {
    const auto [entry, is_new] = pending_.try_emplace(slot, slot);
    if (!is_new) release(std::exchange(entry->second, slot));
    hold(slot);
  }

  void make_join(u32 slot, Result& result) {
    result.joins.push_back(order_.block_at(slot));
    start_label(slot);
  }

  void reach(u32 slot, u32 label, Result& result) {
    const auto [entry, is_new] = pending_.try_emplace(slot, label);
    if (is_new) return hold(label);
    if (entry->second != label) make_join(slot, result);
  }

  const ControlFlow& flow_;
  NestedOrder order_;
  Lists<BlockId, u32> frontiers_;        // Where edges out of a block's scope lead, within the loop around that scope.
  IdVector<BlockId, bool> leaves_loop_;  // Some edge leads further.
  Lists<LoopId, u32> exits_;
  IdVector<LoopId, bool> is_divergent_;

  std::map<u32, u32> pending_;    // From slot to label. A label is the slot where it started.
  std::vector<u32> leavers_;      // The labels of lanes that have left the loop in hand.
  std::vector<u32> holders_;      // By label.
  std::vector<Search> searched_;  // By first slot.
  u32 label_count_ = 0;
};

class Propagation {
 public:
  Propagation(const ir::Function& function, const ControlFlow& flow)
      : function_(function),
        flow_(flow),
        users_(find_users(function)),
        is_divergent_(function.value_count()),
        is_join_(function.block_count()) {}

  // A terminator is divergent if its branch is.
  IdVector<ValueId, bool> run() {
    find_sources();
    while (!work_.empty()) {
      const ValueId value = work_.back();
      work_.pop_back();
      for (const ValueId user : users_[value]) mark(user);
      if (function_[value].is_terminator()) spread_from_branch(function_[value].parent);
    }
    return std::move(is_divergent_);
  }

 private:
  void find_sources() {
    const Loops& loops = flow_.loops;
    Lists<LoopId, ValueId>::Pairs outside_users;
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) {
        if (is_source_of_divergence(function_, function_[id])) mark(id);
        if (!loops.loop_of(block)) continue;
        for (const ValueId user : users_[id]) {
          const BlockId at = function_[user].parent;
          for (LoopId loop = loops.loop_of(block); !loops.contains(loop, at); loop = loops[loop].parent) {
            outside_users.emplace_back(loop, user);
          }
        }
      }
    }
    outside_users_ = {loops.count(), outside_users};
  }

  void mark(ValueId id) {
    if (is_divergent_[id] || is_always_uniform(function_[id])) return;
    is_divergent_[id] = true;
    work_.push_back(id);
  }

  void spread_from_branch(BlockId block) {
    if (flow_.cfg.succs(block).size() < 2 || !flow_.cfg.is_reachable(block)) return;
    if (!flow_.loops.is_reducible()) return mark_all_that_can_vary();
    if (!join_finder_) join_finder_.emplace(flow_);
    const JoinFinder::Result found = join_finder_->find(block);
    for (const BlockId join : found.joins) {
      if (std::exchange(is_join_[join], true)) continue;
      for (const ValueId phi : function_.phis(join)) {
        if (merges_different_values(function_, function_[phi])) mark(phi);
      }
    }
    for (const LoopId loop : found.divergent_loops) {
      for (const ValueId user : outside_users_[loop]) mark(user);
    }
  }

  // Without loops to go by, anything that may change from one execution to the next may differ between lanes.
  void mark_all_that_can_vary() {
    if (std::exchange(marked_all_, true)) return;
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) {
        const ir::Instr& instr = function_[id];
        if (instr.is_pure() || instr.type.is_void()) continue;
        mark(id);
        for (const ValueId user : users_[id]) mark(user);
      }
    }
  }

  const ir::Function& function_;
  const ControlFlow& flow_;
  Users users_;
  Lists<LoopId, ValueId> outside_users_;
  std::optional<JoinFinder> join_finder_;
  IdVector<ValueId, bool> is_divergent_;
  IdVector<BlockId, bool> is_join_;
  std::vector<ValueId> work_;
  bool marked_all_ = false;
};

}  // namespace

Uniformity::Uniformity(const ir::Function& function, const ControlFlow& flow)
    : values_(Propagation(function, flow).run()), branches_(function.block_count()) {
  for (const BlockId block : function.layout) {
    branches_[block] = flow.cfg.succs(block).size() > 1 && values_[function[block].instrs.back()];
  }
}

}  // namespace lanewise::codegen::analysis
