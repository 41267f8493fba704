// Sweeps the dominator tree, narrowing values while a branch's outcome holds. What comes round a back edge is first
// assumed to add nothing, and is widened until a sweep bears the assumption out; one more sweep then tightens it.
#include "codegen/analysis/ranges.h"

#include "codegen/analysis/intervals.h"
#include "codegen/ir/evaluate.h"

namespace lanewise::codegen::analysis {
namespace {

using ir::Op;

constexpr u32 kMostSweeps = 6;
constexpr u32 kDeepestCondition = 3;

bool is_tracked(ir::Type type) { return type.is_int() && !type.is_vector(); }
u32 width(ir::Type type) { return is_tracked(type) ? type.bits() : 64; }

Interval constant_interval(const ir::Function& function, const ir::Instr& instr) {
  if (instr.op == Op::Const && is_tracked(instr.type)) return exactly(instr.imm);
  return instr.op == Op::Undef && function.is_structured && is_tracked(instr.type) ? exactly(0)
                                                                                   : anything(width(instr.type));
}

class Solver {
 public:
  Solver(const ir::Function& function, const ControlFlow& flow, IdVector<ValueId, Ranges::Facts>& facts)
      : function_(function),
        flow_(flow),
        facts_(facts),
        current_(function.value_count()),
        phi_of_(function.value_count()),
        is_reached_(function.block_count()),
        is_visited_(function.block_count()) {
    collect_phis();
  }

  void run() {
    bool widened = false;
    for (u32 sweeps = 1;; ++sweeps) {
      sweep();
      if (!widen_assumptions()) break;
      widened = true;
      if (sweeps == kMostSweeps) return assume_nothing();
    }
    if (!widened) return;
    for (Phi& phi : phis_) phi.assumed = phi.backward;
    sweep();
  }

 private:
  using Inflow = std::optional<Interval>;

  struct Phi {
    ValueId id;
    Inflow forward;
    Inflow backward;
    Inflow assumed;  // In place of `backward`, which is known too late.
  };
  struct Entry {
    u32 phi = 0;
    ValueId value;
  };
  struct Narrowing {
    BlockId scope;
    ValueId value;
    Interval before;
  };

  u32 bits(ValueId id) const { return width(function_[id].type); }
  bool goes_back(BlockId from, BlockId to) const {
    return flow_.dominators.preorder_index(to) <= flow_.dominators.preorder_index(from);
  }
  Interval get(ValueId id) const {
    return function_[id].parent ? current_[id] : constant_interval(function_, function_[id]);
  }
  void add(Inflow& inflow, const Interval& interval, ValueId id) const {
    inflow = inflow ? unite(*inflow, interval, bits(id)) : interval;
  }

  void collect_phis() {
    Lists<BlockId, Entry>::Pairs entries;
    for (const BlockId block : flow_.cfg.reverse_post_order()) {
      for (const ValueId id : function_.phis(block)) {
        const ir::Instr& phi = function_[id];
        if (!is_tracked(phi.type)) continue;
        phi_of_[id] = phis_.size();
        phis_.push_back({.id = id});
        for (size_t i = 0; i < phi.operands.size(); ++i) {
          const bool is_unused = function_.is_structured && function_[phi.operands[i]].op == Op::Undef;
          if (!is_unused) entries.push_back({phi.blocks[i], {phi_of_[id], phi.operands[i]}});
        }
      }
    }
    entries_ = {function_.block_count(), entries};
  }

  void sweep() {
    for (Phi& phi : phis_) phi.forward = phi.backward = std::nullopt;
    is_reached_[function_.entry()] = true;
    for (const BlockId block : flow_.dominators.preorder()) {
      while (!narrowings_.empty() && !flow_.dominators.dominates(narrowings_.back().scope, block)) undo_narrowing();
      // Only in a reducible graph does a forward edge reach each block first.
      if (is_reached_[block] || !flow_.loops.is_reducible()) visit(block);
    }
    while (!narrowings_.empty()) undo_narrowing();
  }

  void visit(BlockId block) {
    if (flow_.cfg.preds(block).size() == 1) assume_edge(flow_.cfg.preds(block)[0], block);
    for (const ValueId id : function_[block].instrs) facts_[id].value = current_[id] = evaluate(id);
    is_visited_[block] = true;
    const ir::Instr& terminator = function_.terminator(block);
    if (terminator.op == Op::Branch) {
      const std::optional<u64> outcome = bounds(get(terminator.operands[0]), 1).constant();
      for (const BlockId next : flow_.cfg.succs(block)) {
        if (!outcome || next == terminator.blocks[1 - *outcome]) follow_edge(block, next);
      }
      return;
    }
    for (const BlockId next : flow_.cfg.succs(block)) is_reached_[next] = true;
    for (const Entry entry : entries_[block]) flow_in(block, entry);
  }

  Interval evaluate(ValueId id) {
    const ir::Instr& instr = function_[id];
    if (instr.op == Op::Phi && is_tracked(instr.type)) {
      Phi& phi = phis_[phi_of_[id]];
      Inflow inflow = phi.forward;
      if (phi.assumed) add(inflow, *phi.assumed, id);
      return inflow.value_or(anything(bits(id)));
    }
    Ranges::Facts& facts = facts_[id];
    bool is_unchanged = is_visited_[instr.parent] && instr.operands.size() <= facts.operands.size();
    llvm::SmallVector<Interval, 3> operands;
    for (size_t i = 0; i < std::min<size_t>(instr.operands.size(), 3); ++i) {
      operands.push_back(get(instr.operands[i]));
      if (i < facts.operands.size()) is_unchanged &= std::exchange(facts.operands[i], operands[i]) == operands[i];
    }
    return is_unchanged || !is_tracked(instr.type) ? facts.value : transfer(function_, instr, operands);
  }

  void follow_edge(BlockId from, BlockId to) {
    is_reached_[to] = true;
    if (function_.phis(to).empty()) return;
    const size_t outside = narrowings_.size();
    assume_edge(from, to);
    for (const Entry entry : entries_[from]) {
      if (function_[phis_[entry.phi].id].parent == to) flow_in(from, entry);
    }
    while (narrowings_.size() > outside) undo_narrowing();
  }

  void flow_in(BlockId from, Entry entry) {
    Phi& phi = phis_[entry.phi];
    add(goes_back(from, function_[phi.id].parent) ? phi.backward : phi.forward, get(entry.value), phi.id);
  }

  void assume_edge(BlockId from, BlockId to) {
    const ir::Instr& terminator = function_.terminator(from);
    if (terminator.op != Op::Branch || terminator.blocks[0] == terminator.blocks[1]) return;
    assume_condition(terminator.operands[0], to == terminator.blocks[0], to, 0);
  }

  void assume_condition(ValueId id, bool holds, BlockId scope, u32 depth) {
    narrow(id, exactly(holds), scope);
    const ir::Instr& condition = function_[id];
    if (condition.op == Op::ICmp) {
      const auto written = static_cast<ir::IntPredicate>(condition.imm);
      const ir::IntPredicate predicate = holds ? written : inverse(written);
      const ValueId a = condition.operands[0];
      const ValueId b = condition.operands[1];
      narrow(a, assume(get(a), predicate, get(b), bits(a)), scope);
      narrow(b, assume(get(b), swapped(predicate), get(a), bits(b)), scope);
    } else if (depth < kDeepestCondition && condition.op == (holds ? Op::And : Op::Or)) {
      for (const ValueId part : condition.operands) assume_condition(part, holds, scope, depth + 1);
    } else if (depth < kDeepestCondition && condition.op == Op::Xor &&
               function_.constant_bits(condition.operands[1]) == 1) {
      assume_condition(condition.operands[0], !holds, scope, depth + 1);
    }
  }

  void narrow(ValueId id, const Interval& interval, BlockId scope) {
    if (function_[id].parent) narrowings_.push_back({scope, id, std::exchange(current_[id], interval)});
  }

  void undo_narrowing() {
    current_[narrowings_.back().value] = narrowings_.back().before;
    narrowings_.pop_back();
  }

  bool widen_assumptions() {
    bool widened = false;
    for (Phi& phi : phis_) {
      const Interval& used = facts_[phi.id].value;
      if (!phi.backward || includes(used, *phi.backward, bits(phi.id))) continue;
      phi.assumed = widen(used, *phi.backward, bits(phi.id));
      widened = true;
    }
    return widened;
  }

  void assume_nothing() {
    for (Phi& phi : phis_) {
      const BlockId block = function_[phi.id].parent;
      for (const BlockId pred : flow_.cfg.preds(block)) {
        if (goes_back(pred, block)) phi.assumed = anything(bits(phi.id));
      }
    }
    sweep();
  }

  const ir::Function& function_;
  const ControlFlow& flow_;
  IdVector<ValueId, Ranges::Facts>& facts_;
  IdVector<ValueId, Interval> current_;  // As narrowed for the block in hand.
  std::vector<Narrowing> narrowings_;
  std::vector<Phi> phis_;
  IdVector<ValueId, u32> phi_of_;
  Lists<BlockId, Entry> entries_;  // By predecessor.
  IdVector<BlockId, bool> is_reached_;
  IdVector<BlockId, bool> is_visited_;
};

}  // namespace

Ranges::Ranges(const ir::Function& function, const ControlFlow& flow)
    : function_(function), facts_(function.value_count()) {
  Solver(function, flow, facts_).run();
}

Range Ranges::of(ValueId value) const {
  const ir::Instr& instr = function_[value];
  return bounds(instr.parent && facts_.has(value) ? facts_[value].value : constant_interval(function_, instr),
                width(instr.type));
}

Range Ranges::of_operand(ValueId user, u32 index) const {
  const ValueId operand = function_[user].operands[index];
  return facts_.has(user) ? bounds(facts_[user].operands[index], width(function_[operand].type)) : of(operand);
}

}  // namespace lanewise::codegen::analysis
