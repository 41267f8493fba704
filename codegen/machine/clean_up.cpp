#include "codegen/machine/clean_up.h"

#include <unordered_map>

namespace lanewise::codegen::mir {
namespace {

class Renaming {
 public:
  explicit Renaming(const Function& function) : replacement_(function.regs.size()) {}

  void replace(Reg from, Reg to) { replacement_[from] = to; }

  Reg resolve(Reg reg) {
    if (!reg) return reg;
    Reg last = reg;
    while (replacement_[last]) last = replacement_[last];
    while (replacement_[reg]) reg = std::exchange(replacement_[reg], last);
    return last;
  }

  void apply(Function& function) {
    for (const BlockId id : function.block_ids()) {
      for (Phi& phi : function.blocks[id].phis) {
        for (Reg& source : phi.sources) source = resolve(source);
      }
      for (Instr& instr : function.blocks[id].instrs) for_each_reg(instr.uses, [&](Reg& reg) { reg = resolve(reg); });
    }
  }

 private:
  IdVector<Reg, Reg> replacement_;
};

// Null unless every source but the phi itself is one register. An undefined source counts as different, since the
// register need not be available along that edge.
Reg only_source(const Phi& phi, Renaming& renaming) {
  Reg only;
  for (const Reg written : phi.sources) {
    const Reg source = renaming.resolve(written);
    if (source == phi.result) continue;
    if (!source || (only && only != source)) return {};
    only = source;
  }
  return only;
}

class NeededCode {
 public:
  explicit NeededCode(const Function& function)
      : function_(function),
        definitions_(function.regs.size()),
        needed_regs_(function.regs.size()),
        needed_instrs_(function.blocks.size()) {
    for (const BlockId id : function.block_ids()) index(id);
    while (!pending_.empty()) {
      const Place place = pending_.back();
      pending_.pop_back();
      follow(place);
    }
  }

  bool needs(Reg reg) const { return needed_regs_[reg]; }
  bool needs(BlockId block, u32 index) const { return needed_instrs_[block][index]; }

 private:
  struct Place {
    BlockId block;
    u32 index = 0;
    bool is_phi = false;
  };

  void index(BlockId id) {
    const Block& block = function_.blocks[id];
    needed_instrs_[id].resize(block.instrs.size());
    for (u32 i = 0; i < block.phis.size(); ++i) definitions_[block.phis[i].result] = {id, i, true};
    for (u32 i = 0; i < block.instrs.size(); ++i) {
      for_each_reg(block.instrs[i].defs, [&](Reg reg) { definitions_[reg] = {id, i}; });
      if (block.instrs[i].has_side_effects()) need({id, i});
    }
  }

  void need(Place place) {
    if (!place.is_phi) {
      if (needs(place.block, place.index)) return;
      needed_instrs_[place.block][place.index] = true;
    }
    pending_.push_back(place);
  }

  void need(Reg reg) {
    if (reg && !std::exchange(needed_regs_[reg], true)) need(definitions_[reg]);
  }

  void follow(Place place) {
    const Block& block = function_.blocks[place.block];
    if (place.is_phi) {
      for (const Reg source : block.phis[place.index].sources) need(source);
      return;
    }
    const Instr& instr = block.instrs[place.index];
    for_each_reg(instr.uses, [&](Reg reg) { need(reg); });
    if (!instr.reads_scc()) return;
    u32 writer = place.index - 1;
    while (!block.instrs[writer].writes_scc()) --writer;
    need({place.block, writer});
  }

  const Function& function_;
  IdVector<Reg, Place> definitions_;
  IdVector<Reg, bool> needed_regs_;
  IdVector<BlockId, std::vector<bool>> needed_instrs_;
  std::vector<Place> pending_;
};

bool is_repeatable(const Instr& instr) {
  return (instr.is(isa::Action::Compute) || instr.is(isa::Action::ReadFirstLane)) && !instr.defs.empty() &&
         !instr.reads_scc() && !instr.writes_exec();
}

u64 hash(const Instr& instr) {
  u64 hash = static_cast<u64>(instr.op->format) << 16 | instr.op->opcode;
  const auto mix = [&](u32 word) { hash = (hash ^ word) * 0x9E3779B97F4A7C15; };
  for (const Operand& use : instr.uses) mix(use.is_virtual() ? use.regs[0].index : use.fixed.value);
  return hash;
}

bool same_computation(const Instr& a, const Instr& b) {
  return a.op == b.op && a.encoding == b.encoding && a.uses == b.uses && a.imm == b.imm && a.modifiers == b.modifiers &&
         a.mode_mask == b.mode_mask && a.mode_value == b.mode_value;
}

}  // namespace

u32 remove_dead_code(Function& function) {
  const NeededCode code(function);
  u32 removed = 0;
  for (const BlockId id : function.block_ids()) {
    Block& block = function.blocks[id];
    removed += std::erase_if(block.phis, [&](const Phi& phi) { return !code.needs(phi.result); });
    const Instr* first = block.instrs.data();
    removed += std::erase_if(block.instrs, [&](const Instr& instr) { return !code.needs(id, &instr - first); });
  }
  return removed;
}

u32 remove_trivial_phis(Function& function) {
  Renaming renaming(function);
  u32 removed = 0;
  for (u32 before = ~0U; before != removed;) {
    before = removed;
    for (const BlockId id : function.block_ids()) {
      removed += std::erase_if(function.blocks[id].phis, [&](const Phi& phi) {
        const Reg source = only_source(phi, renaming);
        if (source) renaming.replace(phi.result, source);
        return static_cast<bool>(source);
      });
    }
  }
  if (removed > 0) renaming.apply(function);
  return removed;
}

u32 remove_repeats(Function& function) {
  Renaming renaming(function);
  u32 removed = 0;
  for (const BlockId id : function.block_ids()) {
    std::unordered_map<u64, const Instr*> done;
    for (Instr& instr : function.blocks[id].instrs) {
      for_each_reg(instr.uses, [&](Reg& reg) { reg = renaming.resolve(reg); });
      if (instr.is(isa::Action::SetReg) || instr.pseudo == Pseudo::Call || instr.pseudo == Pseudo::Assembly)
        done.clear();
      if (!is_repeatable(instr)) continue;
      const auto [entry, is_new] = done.try_emplace(hash(instr), &instr);
      if (is_new || !same_computation(*entry->second, instr)) continue;
      for (u32 def = 0; def < instr.defs.size(); ++def) {
        for (u32 lane = 0; lane < instr.defs[def].regs.size(); ++lane) {
          renaming.replace(instr.defs[def].regs[lane], entry->second->defs[def].regs[lane]);
        }
      }
      ++removed;
    }
  }
  if (removed > 0) renaming.apply(function);
  return removed;
}

}  // namespace lanewise::codegen::mir
