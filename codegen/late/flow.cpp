#include "codegen/late/flow.h"

#include <algorithm>

namespace lanewise::codegen::late {
namespace {

// An empty block borrows from the code that it falls into.
Instr neighbour(const Function& function, u32 block, size_t index) {
  for (; block < function.blocks.size(); ++block, index = 0) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    if (!instrs.empty()) return instrs[std::min(index, instrs.size() - 1)];
  }
  return {};
}

}  // namespace

void apply_insertions(Function& function, u32 block, const Insertions& insertions, isa::Origin origin) {
  if (insertions.empty()) return;
  std::vector<Instr>& instrs = function.blocks[block].instrs;
  std::vector<Instr> result;
  result.reserve(instrs.size() + insertions.size());
  u32 copied = 0;
  for (const auto& [before, machine] : insertions) {
    result.insert(result.end(), instrs.begin() + copied, instrs.begin() + before);
    result.push_back(added_beside(neighbour(function, block, before), machine, origin));
    copied = before;
  }
  result.insert(result.end(), instrs.begin() + copied, instrs.end());
  instrs = std::move(result);
}

std::vector<LoopSpan> loops_entered(const Function& function) {
  const u32 count = function.blocks.size();
  std::vector<u32> loop_end(count);
  for (u32 block = 0; block < count; ++block) {
    for (const u32 successor : successors(function, block)) {
      if (successor <= block) loop_end[successor] = block + 1;
    }
  }
  std::vector<LoopSpan> entered(count);
  for (u32 block = 0; block < count; ++block) {
    const llvm::SmallVector<u32, 2> next = successors(function, block);
    // What is put in another loop's latch would run on every one of its trips.
    if (std::ranges::any_of(next, [&](u32 successor) { return successor <= block; })) continue;
    for (const u32 successor : next) {
      if (loop_end[successor] != 0) entered[block] = {successor, loop_end[successor]};
    }
  }
  return entered;
}

}  // namespace lanewise::codegen::late
