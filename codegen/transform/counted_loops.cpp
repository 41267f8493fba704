#include "codegen/transform/counted_loops.h"

#include "codegen/analysis/exits.h"
#include "codegen/ir/evaluate.h"
#include "codegen/transform/close_loops.h"

namespace lanewise::codegen::transform {
namespace {

std::optional<CountedLoop> as_counted(const Function& function, const analysis::ControlFlow& flow, LoopId id) {
  const analysis::Loop& loop = flow.loops[id];
  if (!loop.preheader || !loop.latch || flow.cfg.preds(loop.header).size() != 2) return std::nullopt;
  const Instr& branch = function.terminator(loop.latch);
  if (branch.op != Op::Branch || function[branch.operands[0]].op != Op::ICmp) return std::nullopt;
  const bool repeats_if_true = branch.blocks[0] == loop.header;
  const BlockId exit = branch.blocks[repeats_if_true ? 1 : 0];
  if (flow.loops.contains(id, exit) || flow.cfg.preds(exit).size() != 1) return std::nullopt;

  const Instr& test = function[branch.operands[0]];
  const u32 side = is_invariant(function, flow.loops, id, test.operands[1]) ? 0 : 1;
  const ValueId bound = test.operands[1 - side];
  if (!is_invariant(function, flow.loops, id, bound)) return std::nullopt;
  auto predicate = static_cast<ir::IntPredicate>(test.imm);
  if (side == 1) predicate = swapped(predicate);
  if (!repeats_if_true) predicate = inverse(predicate);
  if (predicate == ir::IntPredicate::Eq) return std::nullopt;

  for (const ValueId phi : function.phis(loop.header)) {
    const std::optional<Counter> counter = counter_of(function, flow.loops, id, phi);
    if (!counter || (test.operands[side] != phi && test.operands[side] != counter->next)) continue;
    return CountedLoop{id,        loop.preheader, loop.header, loop.latch, exit, *counter, test.operands[side] != phi,
                       predicate, bound};
  }
  return std::nullopt;
}

}  // namespace

bool is_invariant(const Function& function, const analysis::Loops& loops, LoopId loop, ValueId value) {
  return !function[value].parent || !loops.contains(loop, function[value].parent);
}

std::optional<Counter> counter_of(const Function& function, const analysis::Loops& loops, LoopId loop, ValueId phi) {
  if (function[phi].op != Op::Phi || function[phi].parent != loops[loop].header) return std::nullopt;
  const ValueId next = incoming(function[phi], loops[loop].latch);
  const Instr& sum = function[next];
  if (sum.op != Op::Add || (sum.operands[0] != phi && sum.operands[1] != phi)) return std::nullopt;
  const ValueId step = sum.operands[sum.operands[0] == phi ? 1 : 0];
  if (!is_invariant(function, loops, loop, step)) return std::nullopt;
  return Counter{phi, incoming(function[phi], loops[loop].preheader), next, step};
}

std::vector<CountedLoop> close_counted_loops(Function& function, const analysis::ControlFlow& flow,
                                             const std::function<bool(const CountedLoop&)>& is_wanted) {
  if (!flow.loops.is_reducible() || flow.cfg.reverse_post_order().size() != function.layout.size()) return {};
  const IdVector<LoopId, u32> exits = analysis::count_exits(flow);
  const auto find = [&] {
    std::vector<CountedLoop> found;
    for (const LoopId id : flow.loops.ids()) {
      const std::optional<CountedLoop> loop = exits[id] == 1 ? as_counted(function, flow, id) : std::nullopt;
      if (loop && is_wanted(*loop)) found.push_back(*loop);
    }
    return found;
  };
  if (find().empty()) return {};
  close_loops(function, flow);
  return find();  // A bound may now be another loop's exit phi.
}

}  // namespace lanewise::codegen::transform
