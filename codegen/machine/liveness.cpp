#include "codegen/machine/liveness.h"

namespace lanewise::codegen::mir {
namespace {

// Uses outside the defining block, and uses by phis, chained by register.
class DistantUses {
 public:
  struct Use {
    BlockId block;
    bool by_phi;
    u32 previous;
  };

  DistantUses(const Function& function, const IdVector<Reg, BlockId>& defined_in) : last_(function.regs.size(), kEnd) {
    for (const BlockId id : function.block_ids()) {
      const Block& block = function.blocks[id];
      for (const Phi& phi : block.phis) {
        const Edges& edges = block.edges(function.class_of(phi.result));
        for (u32 i = 0; i < phi.sources.size(); ++i) {
          if (phi.sources[i]) add(phi.sources[i], edges.preds[i], true);
        }
      }
      for (const Instr& instr : block.instrs) {
        for_each_reg(instr.uses, [&](Reg reg) {
          if (defined_in[reg] != id) add(reg, id, false);
        });
      }
    }
  }

  template <class Visit>
  void for_each(Reg reg, Visit visit) const {
    for (u32 i = last_[reg]; i != kEnd; i = uses_[i].previous) visit(uses_[i]);
  }

 private:
  static constexpr u32 kEnd = ~u32{0};

  void add(Reg reg, BlockId block, bool by_phi) {
    uses_.push_back({block, by_phi, last_[reg]});
    last_[reg] = uses_.size() - 1;
  }

  std::vector<Use> uses_;
  IdVector<Reg, u32> last_;
};

constexpr size_t kUsualLiveCount = 32;

// Registers are added in order, so one that is present is the last.
bool add_once(std::vector<Reg>& set, Reg reg) {
  if (!set.empty() && set.back() == reg) return false;
  set.reserve(kUsualLiveCount);
  set.push_back(reg);
  return true;
}

}  // namespace

IdVector<Reg, BlockId> defining_blocks(const Function& function) {
  IdVector<Reg, BlockId> defined_in(function.regs.size());
  for (const BlockId id : function.block_ids()) {
    for (const Phi& phi : function.blocks[id].phis) defined_in[phi.result] = id;
    for (const Instr& instr : function.blocks[id].instrs) {
      for_each_reg(instr.defs, [&](Reg reg) { defined_in[reg] = id; });
    }
  }
  return defined_in;
}

Liveness::Liveness(const Function& function) : live_in_(function.blocks.size()), live_out_(function.blocks.size()) {
  const IdVector<Reg, BlockId> defined_in = defining_blocks(function);
  const DistantUses uses(function, defined_in);
  std::vector<BlockId> pending;
  for (const Reg reg : function.reg_ids()) {
    uses.for_each(reg, [&](const DistantUses::Use& use) {
      if (use.by_phi) add_once(live_out_[use.block], reg);
      pending.push_back(use.block);
    });
    extend_to_entry(function, reg, defined_in[reg], pending);
  }
}

void Liveness::extend_to_entry(const Function& function, Reg reg, BlockId defined_in, std::vector<BlockId>& pending) {
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    if (block == defined_in || !add_once(live_in_[block], reg)) continue;
    for (const BlockId pred : function.blocks[block].edges(function.class_of(reg)).preds) {
      add_once(live_out_[pred], reg);
      pending.push_back(pred);
    }
  }
}

}  // namespace lanewise::codegen::mir
