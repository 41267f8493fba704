#include <algorithm>
#include <tuple>

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {
namespace {

// The one value that can stand for a phi, if there is one.
ValueId sole_value(Function& function, const analysis::ControlFlow& flow, ValueId id) {
  const Instr& phi = function[id];
  ValueId sole;
  for (const ValueId operand : phi.operands) {
    if (operand == id || operand == sole || function[operand].op == Op::Undef) continue;
    if (sole) return {};
    sole = operand;
  }
  if (!sole) return function.undef(phi.type);
  const BlockId from = function[sole].parent;
  if (!from) return sole;
  if (function.is_structured && !flow.loops.contains(flow.loops.loop_of(from), phi.parent)) return {};
  return from != phi.parent && flow.dominators.dominates(from, phi.parent) ? sole : ValueId();
}

void merge_equal_phis(const Function& function, std::vector<ValueId>& phis, Replacements& replacements) {
  const auto entries = [&](ValueId id) { return std::tie(function[id].operands, function[id].blocks); };
  std::ranges::sort(phis, {}, [&](ValueId id) { return std::pair(entries(id), id); });
  for (size_t i = 1; i < phis.size(); ++i) {
    if (entries(phis[i]) == entries(phis[i - 1])) replacements.replace(phis[i], replacements.resolve(phis[i - 1]));
  }
}

}  // namespace

u32 simplify_phis(Function& function, const analysis::ControlFlow& flow) {
  Replacements replacements(function);
  std::vector<ValueId> kept;
  // Only a change that reaches a phi along a back edge needs another round.
  for (u32 before = ~u32{0}; before != replacements.count();) {
    before = replacements.count();
    for (const BlockId block : flow.cfg.reverse_post_order()) {
      kept.clear();
      for (const ValueId id : function.phis(block)) {
        if (replacements.is_replaced(id)) continue;
        replacements.resolve_operands(function[id]);
        const ValueId sole = sole_value(function, flow, id);
        sole ? replacements.replace(id, sole) : kept.push_back(id);
      }
      if (kept.size() > 1) merge_equal_phis(function, kept, replacements);
    }
  }
  replacements.apply();
  return replacements.count();
}

}  // namespace lanewise::codegen::transform
