#include "codegen/regalloc/constraints.h"

#include <algorithm>

#include "codegen/machine/liveness.h"

namespace lanewise::codegen::regalloc {
namespace {

using mir::BlockId;
using mir::Instr;
using mir::Operand;
using mir::Reg;
using mir::RegClass;

// The result tuple that each register is a lane of.
class ResultTuples {
 public:
  explicit ResultTuples(const mir::Function& function) : lanes_(function.regs.size()) {
    for (const BlockId id : function.block_ids()) {
      for (const Instr& instr : function.blocks[id].instrs) {
        for (const Operand& def : instr.defs) add(def);
      }
    }
  }

  std::span<const Reg> tuple_of(Reg reg) const {
    return std::span(regs_).subspan(lanes_[reg].first, lanes_[reg].count);
  }

  Reg first_unknown() const { return {lanes_.size()}; }

  bool holds(const Operand& use, u32 alignment) const {
    const Reg known = use.any_reg();
    const std::span<const Reg> tuple = tuple_of(known);
    const auto start =
        (std::ranges::find(tuple, known) - tuple.begin()) - (std::ranges::find(use.regs, known) - use.regs.begin());
    if (start < 0 || start % alignment != 0 || start + use.regs.size() > tuple.size()) return false;
    return std::ranges::equal(use.regs, tuple.subspan(start, use.regs.size()),
                              [](Reg a, Reg b) { return !a || a == b; });
  }

 private:
  struct Lanes {
    u32 first = 0;
    u32 count = 0;
  };

  void add(const Operand& def) {
    if (def.regs.size() < 2) return;
    for (const Reg reg : def.regs) lanes_[reg] = {static_cast<u32>(regs_.size()), static_cast<u32>(def.regs.size())};
    regs_.insert(regs_.end(), def.regs.begin(), def.regs.end());
  }

  IdVector<Reg, Lanes> lanes_;
  std::vector<Reg> regs_;
};

Instr copies_for(mir::Function& function, Instr& instr, RegClass kind, const ResultTuples& results) {
  Instr copy{.pseudo = mir::Pseudo::Copy, .location = instr.location, .origin = isa::Origin::Copy};
  for (u32 i = 0; i < instr.uses.size(); ++i) {
    Operand& use = instr.uses[i];
    const u32 free_uses = instr.uses.size() - instr.tied;
    if (!use.is_virtual() || function.class_of(use.any_reg()) != kind) continue;
    if (i < free_uses && (use.regs.size() == 1 || use.any_reg() >= results.first_unknown() ||
                          results.holds(use, tuple_alignment(kind, use.regs.size())))) {
      continue;
    }
    const Operand original = use;
    for (Reg& reg : use.regs) {
      if (!reg) continue;
      copy.uses.push_back(Operand::of(reg));
      reg = function.add_reg(kind, function.regs[reg].variable);
      copy.defs.push_back(Operand::of(reg));
    }
    for (u32 later = i + 1; later < free_uses; ++later) {
      if (instr.uses[later] == original) instr.uses[later] = use;
    }
  }
  return copy;
}

}  // namespace

u32 tuple_alignment(RegClass kind, u32 dwords) {
  return std::min(kind == RegClass::Sgpr && dwords > 2 ? 4U : 2U, dwords);
}

void isolate_tuples(mir::Function& function, RegClass kind) {
  const ResultTuples results(function);
  for (const BlockId id : function.block_ids()) {
    mir::Insertions insertions;
    std::vector<Instr>& instrs = function.blocks[id].instrs;
    for (u32 i = 0; i < instrs.size(); ++i) {
      Instr copy = copies_for(function, instrs[i], kind, results);
      if (!copy.defs.empty()) insertions.emplace_back(i, std::move(copy));
    }
    mir::insert(function.blocks[id], insertions);
  }
}

void keep_whole_tuples(mir::Function& function) {
  const ResultTuples results(function);
  for (const BlockId id : function.block_ids()) {
    mir::Insertions insertions;
    const std::vector<Instr>& instrs = function.blocks[id].instrs;
    for (u32 i = 0; i < instrs.size(); ++i) {
      Instr keep{.pseudo = mir::Pseudo::Keep};
      mir::for_each_reg(instrs[i].uses, [&](Reg reg) {
        for (const Reg lane : results.tuple_of(reg)) keep.uses.push_back(Operand::of(lane));
      });
      if (!keep.uses.empty()) insertions.emplace_back(i, std::move(keep));
    }
    mir::insert(function.blocks[id], insertions);
  }
}

void keep_through_first_arms(mir::Function& function) {
  const mir::Liveness liveness(function, RegClass::Vgpr);
  for (const BlockId id : function.block_ids()) {
    // Only a flip has no lanes and yet a choice.
    const mir::Block& flip = function.blocks[id];
    if (!flip.lane.succs.empty() || flip.wave.succs.size() != 2) continue;
    Instr keep{.pseudo = mir::Pseudo::Keep};
    for (const Reg reg : liveness.live_in(flip.wave.succs[1])) {
      if (function.class_of(reg) == RegClass::Vgpr) keep.uses.push_back(Operand::of(reg));
    }
    function.blocks[flip.wave.preds[0]].instrs.push_back(std::move(keep));
  }
}

}  // namespace lanewise::codegen::regalloc
