#include "codegen/analysis/exits.h"

namespace lanewise::codegen::analysis {

IdVector<LoopId, u32> count_exits(const ControlFlow& flow) {
  const Loops& loops = flow.loops;
  IdVector<LoopId, u32> exits(loops.count());
  for (const BlockId block : flow.cfg.reverse_post_order()) {
    for (const BlockId next : flow.cfg.succs(block)) {
      for (LoopId loop = loops.loop_of(block); !loops.contains(loop, next); loop = loops[loop].parent) ++exits[loop];
    }
  }
  return exits;
}

}  // namespace lanewise::codegen::analysis
