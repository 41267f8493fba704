// Replaces each integer that can have only one value by that constant, counting only the edges that can be taken.
// Where a branch has shown that `x == c`, uses of x become c. `simplify-cfg` then folds the branches.
#include "codegen/analysis/ranges.h"
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {

u32 propagate_constants(Function& function) {
  function.is_structured = false;
  const analysis::ControlFlow flow(function);
  const analysis::Ranges ranges(function, flow);
  Replacements replacements(function);
  u32 operands = 0;
  for (const BlockId block : flow.cfg.reverse_post_order()) {
    for (const ValueId id : function[block].instrs) {
      Instr& instr = function[id];
      if (const std::optional<u64> value = ranges.of(id).constant()) {
        replacements.replace(id, function.constant(instr.type, *value));
        continue;
      }
      for (u32 i = 0; i < std::min<size_t>(instr.operands.size(), 2) && instr.op != Op::Phi; ++i) {
        const std::optional<u64> value = ranges.of_operand(id, i).constant();
        if (!value || ranges.of(instr.operands[i]).constant()) continue;
        instr.operands[i] = function.constant(function[instr.operands[i]].type, *value);
        ++operands;
      }
    }
  }
  replacements.apply();
  return replacements.count() + operands;
}

}  // namespace lanewise::codegen::transform
