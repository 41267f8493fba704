// Removes the restore of an inner mask that an outer restore, or the end of the program, makes pointless, and the flip
// to an else arm that has turned out empty.
#include <algorithm>

#include "codegen/late/passes.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {
namespace {

constexpr isa::RegisterRange kExec{isa::Operand::Kind::Sgpr, isa::kExec, 2};

// The SCC that mask lowering's instructions write is never read.
bool only_writes_exec(const Instr& instr) {
  return instr.origin == isa::Origin::Mask && instr.machine.dst == isa::Operand::sgpr(isa::kExec);
}

bool needs_exec(const Instr& instr) {
  const isa::Action action = instr.machine.op->action;
  return action == isa::Action::SwapPc || action == isa::Action::SetPc ||
         isa::registers_read(instr.machine).overlaps(kExec);
}

// Whether EXEC is needed at the block's start. Adds the indices of dead writes to `dead`, last first.
bool walk_up(const Block& block, bool is_needed, std::vector<size_t>& dead) {
  for (size_t i = block.instrs.size(); i-- > 0;) {
    const Instr& instr = block.instrs[i];
    if (!only_writes_exec(instr)) {
      is_needed = is_needed || needs_exec(instr);
    } else if (is_needed) {
      is_needed = needs_exec(instr);
    } else {
      dead.push_back(i);
    }
  }
  return is_needed;
}

}  // namespace

// A backward branch is taken to need EXEC, which makes one sweep enough.
u32 remove_dead_exec_writes(Function& function) {
  std::vector<bool> needed_at_start(function.blocks.size(), true);
  u32 removed = 0;
  for (u32 index = function.blocks.size(); index-- > 0;) {
    Block& block = function.blocks[index];
    const bool is_needed =
        std::ranges::any_of(successors(function, index), [&](u32 next) { return needed_at_start[next]; });
    std::vector<size_t> dead;
    needed_at_start[index] = walk_up(block, is_needed, dead);
    for (const size_t i : dead) block.instrs.erase(block.instrs.begin() + i);
    removed += dead.size();
  }
  return removed;
}

}  // namespace lanewise::codegen::late
