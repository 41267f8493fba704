// Runs last, since any instruction that is added or moved changes the distances. Pads each hazard with an s_nop.
#include "codegen/late/flow.h"
#include "codegen/late/hazards.h"
#include "codegen/late/passes.h"

namespace lanewise::codegen::late {

u32 insert_nops(Function& function) {
  using isa::operator""_op;
  static constexpr u32 kLongestNop = 8;
  const auto plan = [&](u32 block, RecentHazards& recent, Insertions& out) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    // A wave that takes the first branch never sees the others, so they count for nothing.
    const size_t end = std::min(first_branch(function.blocks[block]) + 1, instrs.size());
    for (u32 i = 0; i < end; ++i) {
      const Footprint next(instrs[i]);
      for (u32 missing = recent.wait_states_before(next); missing != 0;) {
        const u32 length = std::min(missing, kLongestNop);
        out.push_back({i, {.op = "s_nop"_op, .imm = static_cast<i32>(length - 1)}});
        recent.pass(length);
        missing -= length;
      }
      recent.issue(next);
    }
  };
  u32 wait_states = 0;
  for (const Insertions& nops : insert_by_flow(function, RecentHazards{}, isa::Origin::Nop, plan)) {
    for (const Insertion& nop : nops) wait_states += nop.machine.imm + 1;
  }
  return wait_states;
}

}  // namespace lanewise::codegen::late
