#include "codegen/regalloc/store_once.h"

namespace lanewise::codegen::regalloc {
namespace {

using mir::BlockId;
using mir::Reg;
using mir::RegClass;

struct Stores {
  u32 count = 0;
  f32 frequency = 0;
  bool is_defined = false;
  Reg only_slot;
};

class StoreHoister {
 public:
  StoreHoister(mir::Function& function, const IdVector<Reg, Reg>& originals)
      : function_(function), originals_(originals), stores_(function.regs.size()) {}

  void run() {
    for (const BlockId id : function_.block_ids()) count_stores(function_.blocks[id]);
    for (const BlockId id : function_.block_ids()) add_stores(function_.blocks[id]);
    const auto redirect = [&](Reg& reg) {
      if (reg && function_.class_of(reg) == RegClass::SgprSlot && stores_of(reg).only_slot) {
        reg = stores_of(reg).only_slot;
      }
    };
    for (const BlockId id : function_.block_ids()) {
      for (mir::Phi& phi : function_.blocks[id].phis) std::ranges::for_each(phi.sources, redirect);
      for (mir::Instr& instr : function_.blocks[id].instrs) mir::for_each_reg(instr.uses, redirect);
    }
  }

 private:
  Stores& stores_of(Reg reg) { return stores_[originals_.has(reg) && originals_[reg] ? originals_[reg] : reg]; }

  void count_stores(const mir::Block& block) {
    for (const mir::Instr& instr : block.instrs) {
      if (instr.origin != isa::Origin::Spill || instr.pseudo != mir::Pseudo::Copy) continue;
      Stores& stores = stores_of(instr.defs[0].regs[0]);
      ++stores.count;
      stores.frequency += block.frequency();
    }
  }

  // The first register in the layout that holds a value is its definition.
  void add_stores(mir::Block& block) {
    mir::Insertions insertions;
    const auto visit = [&](Reg reg, u32 next, ir::SourceLocation location) {
      Stores& stores = stores_of(reg);
      if (std::exchange(stores.is_defined, true) || function_.class_of(reg) != RegClass::Sgpr) return;
      if (stores.count < 2 || stores.frequency < block.frequency()) return;
      stores.only_slot = function_.add_reg(RegClass::SgprSlot, function_.regs[reg].variable);
      insertions.emplace_back(next,
                              mir::make_copy(stores.only_slot, mir::Operand::of(reg), isa::Origin::Spill, location));
    };
    for (const mir::Phi& phi : block.phis) visit(phi.result, 0, {});
    for (u32 i = 0; i < block.instrs.size(); ++i) {
      mir::for_each_reg(block.instrs[i].defs, [&](Reg reg) { visit(reg, i + 1, block.instrs[i].location); });
    }
    mir::insert(block, insertions);
  }

  mir::Function& function_;
  const IdVector<Reg, Reg>& originals_;
  IdVector<Reg, Stores> stores_;  // By original value.
};

}  // namespace

void store_scalars_once(mir::Function& function, const IdVector<Reg, Reg>& originals) {
  StoreHoister(function, originals).run();
}

}  // namespace lanewise::codegen::regalloc
