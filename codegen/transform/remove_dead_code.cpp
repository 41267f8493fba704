// Removes every instruction that no side effect depends on, dead phi cycles among them. Leaves the graph alone.
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {

u32 remove_dead_code(Function& function) {
  IdVector<ValueId, bool> is_live(function.value_count());
  std::vector<ValueId> work;
  const auto mark = [&](ValueId id) {
    if (!std::exchange(is_live[id], true)) work.push_back(id);
  };
  for (const BlockId block : function.layout) {
    for (const ValueId id : function[block].instrs) {
      if (function[id].has_side_effects()) mark(id);
    }
  }
  while (!work.empty()) {
    const Instr& instr = function[work.back()];
    work.pop_back();
    for (const ValueId operand : instr.operands) mark(operand);
  }
  return erase_instrs(function, [&](ValueId id) { return !is_live[id]; });
}

}  // namespace lanewise::codegen::transform
