#include "codegen/regalloc/intervals.h"

namespace lanewise::codegen::regalloc {

Positions::Positions(const mir::Function& function) : starts_{0} {
  for (const BlockId id : function.block_ids()) starts_.push_back(read(id, function.blocks[id].instrs.size()));
}

IdVector<Reg, Interval> live_intervals(const mir::Function& function, const mir::Liveness& liveness,
                                       const Positions& positions) {
  IdVector<Reg, Interval> intervals(function.regs.size());
  const auto open = [&](Reg reg, u32 at) {
    if (!liveness.follows(function.class_of(reg))) return;
    Interval& interval = intervals[reg];
    if (interval.empty() || interval.back().end != at) interval.push_back({.begin = at});
    interval.back().end = at + 1;
  };
  for (const BlockId id : function.block_ids()) {
    const mir::Block& block = function.blocks[id];
    for (const Reg reg : liveness.live_in(id)) open(reg, positions.start(id));
    for (const mir::Phi& phi : block.phis) open(phi.result, positions.start(id));
    for (u32 i = 0; i < block.instrs.size(); ++i) {
      const u32 written = positions.write(id, i);
      mir::for_each_reg(block.instrs[i].uses, [&](Reg reg) {
        if (!intervals[reg].empty()) intervals[reg].back().end = written;
      });
      mir::for_each_reg(block.instrs[i].defs, [&](Reg reg) { open(reg, written); });
    }
    for (const Reg reg : liveness.live_out(id)) intervals[reg].back().end = positions.end(id);
  }
  return intervals;
}

}  // namespace lanewise::codegen::regalloc
