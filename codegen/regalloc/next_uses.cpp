#include "codegen/regalloc/next_uses.h"

#include <algorithm>

namespace lanewise::codegen::regalloc {

NextUses::NextUses(const mir::Function& function, RegClass kind, const Positions& positions)
    : function_(function), positions_(positions) {
  analysis::Lists<Reg, Use>::Pairs pairs;
  for (const BlockId id : function.block_ids()) {
    const mir::Block& block = function.blocks[id];
    const auto add = [&](Reg reg, u32 position) {
      if (reg && function.class_of(reg) == kind) pairs.push_back({reg, {position, block.frequency()}});
    };
    for (u32 i = 0; i < block.instrs.size(); ++i) {
      mir::for_each_reg(block.instrs[i].uses, [&](Reg reg) { add(reg, positions.read(id, i)); });
    }
    for (const BlockId succ : block.edges(kind).succs) {
      const u32 edge = function.blocks[succ].edges(kind).index_of_pred(id);
      for (const mir::Phi& phi : function.blocks[succ].phis) {
        if (function.class_of(phi.result) == kind) add(phi.sources[edge], positions.end(id) - 1);
      }
    }
  }
  uses_ = {function.regs.size(), pairs};
}

std::span<const NextUses::Use> NextUses::uses_from(Reg reg, u32 position) const {
  return {std::ranges::lower_bound(uses_[reg], position, {}, &Use::position), uses_[reg].end()};
}

u32 NextUses::first_use_from(Reg reg, u32 position) const {
  const std::span<const Use> uses = uses_from(reg, position);
  return uses.empty() ? positions_.count() : uses.front().position;
}

f32 NextUses::weight_in(Reg reg, const mir::Loop& loop) const {
  f32 weight = 0;
  for (const Use& use : uses_from(reg, positions_.start(loop.header))) {
    if (use.position >= positions_.end(loop.last)) break;
    weight += use.frequency;
  }
  return weight;
}

}  // namespace lanewise::codegen::regalloc
