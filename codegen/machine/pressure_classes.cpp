#include "codegen/machine/pressure_classes.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "codegen/machine/liveness.h"

namespace lanewise::codegen::mir {
namespace {

IdVector<Reg, bool> tuple_lanes(const Function& function) {
  IdVector<Reg, bool> in_tuple(function.regs.size());
  const auto mark = [&](const Operand& operand) {
    for (const Reg reg : operand.regs) {
      if (reg && operand.regs.size() > 1) in_tuple[reg] = true;
    }
  };
  for (const BlockId id : function.block_ids()) {
    for (const Instr& instr : function.blocks[id].instrs) {
      std::ranges::for_each(instr.defs, mark);
      std::ranges::for_each(instr.uses, mark);
    }
  }
  return in_tuple;
}

ClassPressures peak_in(const Function& function, BlockId id, const Liveness& liveness,
                       const IdVector<Reg, bool>& in_tuple) {
  std::set<Reg> live;
  ClassPressures now, peak;
  const auto count = [&](Reg reg, i32 change) {
    const auto kind = static_cast<size_t>(function.class_of(reg));
    now[kind].dwords += change;
    now[kind].in_tuples += in_tuple[reg] ? change : 0;
    if (now[kind].dwords > peak[kind].dwords) peak[kind] = now[kind];
  };
  const auto make_live = [&](Reg reg) { count(reg, live.insert(reg).second ? 1 : 0); };
  std::ranges::for_each(liveness.live_out(id), make_live);
  for (const Instr& instr : std::views::reverse(function.blocks[id].instrs)) {
    for_each_reg(instr.defs, make_live);
    for_each_reg(instr.defs, [&](Reg reg) { count(reg, -static_cast<i32>(live.erase(reg))); });
    for_each_reg(instr.uses, make_live);
  }
  return peak;
}

}  // namespace

IdVector<BlockId, ClassPressures> peak_pressure_by_class(const Function& function) {
  const Liveness liveness(function);
  const IdVector<Reg, bool> in_tuple = tuple_lanes(function);
  IdVector<BlockId, ClassPressures> peaks;
  for (const BlockId id : function.block_ids()) peaks.push_back(peak_in(function, id, liveness, in_tuple));
  return peaks;
}

}  // namespace lanewise::codegen::mir
