// A value counts from its definition to its last use in nested order, or to the end of a loop that it is used in.
#include "codegen/analysis/vgpr_estimate.h"

#include <algorithm>

#include "codegen/analysis/nested_order.h"

namespace lanewise::codegen::analysis {
namespace {

// Places count the instructions along `order`.
IdVector<ValueId, u32> find_last_uses(const ir::Function& function, const Loops& loops,
                                      std::span<const BlockId> order) {
  IdVector<BlockId, u32> block_ends(function.block_count());
  IdVector<LoopId, u32> loop_ends(loops.count());
  u32 place = 0;
  for (const BlockId block : order) {
    block_ends[block] = place += function[block].instrs.size();
    for (LoopId loop = loops.loop_of(block); loop; loop = loops[loop].parent) loop_ends[loop] = place;
  }

  IdVector<ValueId, u32> last_uses(function.value_count());
  const auto use = [&](ValueId value, BlockId block, u32 at) {
    const BlockId home = function[value].parent;
    if (!home) return;
    for (LoopId loop = loops.loop_of(block); !loops.contains(loop, home); loop = loops[loop].parent) {
      at = loop_ends[loop];
    }
    last_uses[value] = std::max(last_uses[value], at);
  };
  place = 0;
  for (const BlockId block : order) {
    for (const ValueId id : function[block].instrs) {
      const ir::Instr& instr = function[id];
      const bool is_phi = instr.op == ir::Op::Phi;
      for (size_t i = 0; i < instr.operands.size(); ++i) {
        use(instr.operands[i], is_phi ? instr.blocks[i] : block, is_phi ? block_ends[instr.blocks[i]] : place);
      }
      ++place;
    }
  }
  return last_uses;
}

}  // namespace

IdVector<BlockId, u32> estimate_vgprs(const ir::Function& function, const ControlFlow& flow,
                                      const Uniformity& uniformity) {
  const NestedOrder order(flow);
  const IdVector<ValueId, u32> last_uses = find_last_uses(function, flow.loops, order.blocks());
  IdVector<BlockId, u32> peaks(function.block_count());
  std::vector<u32> freed(function.value_count() + 1);  // By place.
  u32 place = 0;
  u32 live = 0;
  for (const BlockId block : order.blocks()) {
    for (const ValueId id : function[block].instrs) {
      const ir::Type type = function[id].type;
      live -= freed[place];
      if (last_uses[id] > place++ && !type.is_bool() && (uniformity.is_divergent(id) || type.is_float())) {
        live += type.dwords();
        freed[last_uses[id]] += type.dwords();
      }
      peaks[block] = std::max(peaks[block], live);
    }
  }
  return peaks;
}

}  // namespace lanewise::codegen::analysis
