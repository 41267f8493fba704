// Turns (a ^ b) ^ c into one v_xor3_b32. Leaves the graph alone, and the inner xor for a later pass to remove.
#include "codegen/analysis/uniformity.h"
#include "codegen/analysis/uses.h"
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {

u32 fuse_xors(Function& function) {
  const analysis::Uniformity uniformity(function);
  const IdVector<ValueId, u32> uses = analysis::count_uses(function);
  // A uniform xor is better left to the scalar unit.
  const auto is_vector_xor = [&](ValueId id) {
    return function[id].op == Op::Xor && function[id].type == ir::kI32 && uniformity.is_divergent(id);
  };
  u32 fused = 0;
  for (const BlockId block : function.layout) {
    for (const ValueId id : function[block].instrs) {
      if (!is_vector_xor(id)) continue;
      Instr& outer = function[id];
      const auto inner = std::ranges::find_if(outer.operands, [&](ValueId operand) {
        return is_vector_xor(operand) && uses[operand] == 1 && function[operand].parent == block;
      });
      if (inner == outer.operands.end()) continue;
      const ValueId inner_id = *inner;
      outer.operands.erase(inner);
      outer.operands.append(function[inner_id].operands);
      outer.op = Op::Machine;
      outer.opcode = isa::opcode_named("v_xor3_b32");
      ++fused;
    }
  }
  return fused;
}

}  // namespace lanewise::codegen::transform
