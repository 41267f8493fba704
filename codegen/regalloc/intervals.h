// Where each register is live, as positions along the layout.
#pragma once

#include "codegen/machine/liveness.h"

namespace lanewise::codegen::regalloc {

using mir::BlockId;
using mir::Reg;
using mir::RegClass;

// A block's phis take two positions, and each instruction two more: it reads at the first and writes at the second.
class Positions {
 public:
  explicit Positions(const mir::Function& function);

  u32 start(BlockId block) const { return starts_[block.index]; }
  u32 end(BlockId block) const { return starts_[block.index + 1]; }
  u32 read(BlockId block, u32 instr) const { return start(block) + 2 + 2 * instr; }
  u32 write(BlockId block, u32 instr) const { return read(block, instr) + 1; }
  u32 count() const { return starts_.back(); }

 private:
  std::vector<u32> starts_;
};

struct Segment {
  u32 begin = 0;
  u32 end = 0;
};

using Interval = llvm::SmallVector<Segment, 1>;  // In order.

// A vector register has holes where lanes do not go, such as the other arm of a branch. A result that nothing reads is
// live for the one position at which it is written. Registers that `liveness` does not follow get no interval.
IdVector<Reg, Interval> live_intervals(const mir::Function& function, const mir::Liveness& liveness,
                                       const Positions& positions);

}  // namespace lanewise::codegen::regalloc
