#include "codegen/machine/carried_values.h"

#include <algorithm>

namespace lanewise::codegen::mir {
namespace {

constexpr size_t kLongestDelay = 256;

bool reads(const Instr& instr, Reg reg) {
  return std::ranges::any_of(instr.uses, [&](const Operand& use) { return std::ranges::count(use.regs, reg) > 0; });
}

// How many of `instrs` the first should follow.
size_t delay_for(std::span<const Instr> instrs, Reg old) {
  const Instr& next = instrs[0];
  size_t delay = 0;
  for (size_t i = 1; i < std::min(instrs.size(), kLongestDelay); ++i) {
    bool is_needed = instrs[i].writes_exec() || instrs[i].is(isa::Action::SetReg);
    for_each_reg(next.defs, [&](Reg reg) { is_needed |= reads(instrs[i], reg); });
    if (is_needed) break;
    if (reads(instrs[i], old)) delay = i;
  }
  return delay;
}

}  // namespace

IdVector<Reg, Reg> replaced_on_back_edge(const Function& function) {
  IdVector<Reg, Reg> replaced(function.regs.size());
  for (const LoopId loop : IdRange<LoopId>(function.loops.size())) {
    for (const Phi& phi : function.blocks[function.loops[loop].header].phis) {
      if (phi.sources[1]) replaced[phi.sources[1]] = phi.result;
    }
  }
  return replaced;
}

u32 delay_next_values(Function& function, const IdVector<Reg, Reg>& replaced) {
  u32 moved = 0;
  for (const BlockId id : function.block_ids()) {
    std::vector<Instr>& instrs = function.blocks[id].instrs;
    for (size_t i = function.blocks[id].loop ? instrs.size() : 0; i-- > 0;) {
      const Instr& instr = instrs[i];
      if (!instr.is(isa::Action::Compute) || !instr.op->is_vector_alu()) continue;
      const Reg old = replaced[instr.defs[0].regs[0]];
      const size_t delay = old ? delay_for(std::span(instrs).subspan(i), old) : 0;
      std::rotate(instrs.begin() + i, instrs.begin() + i + 1, instrs.begin() + i + 1 + delay);
      moved += delay > 0 ? 1 : 0;
    }
  }
  return moved;
}

}  // namespace lanewise::codegen::mir
