#include "codegen/regalloc/occupied_registers.h"

#include <bitset>

namespace lanewise::codegen::regalloc {
namespace {

using mir::RegClass;

class Occupied {
 public:
  explicit Occupied(const mir::Function& function) : function_(function) {}

  mir::Pressure count() const { return count_; }

  void set(mir::Reg reg, bool live) {
    const RegClass kind = function_.class_of(reg);
    if (kind != RegClass::Sgpr && kind != RegClass::Vgpr) return;
    auto bit = (kind == RegClass::Vgpr ? vgprs_ : sgprs_)[function_.regs[reg].physical];
    if (bit != live) count_.add(kind, live ? 1 : -1);
    bit = live;
  }

  void set(std::span<const mir::Operand> operands, bool live) {
    mir::for_each_reg(operands, [&](mir::Reg reg) { set(reg, live); });
  }

 private:
  const mir::Function& function_;
  std::bitset<isa::kAddressableVgprs> vgprs_;
  std::bitset<isa::kAddressableVgprs> sgprs_;  // With room for VCC and the like.
  mir::Pressure count_;
};

}  // namespace

std::vector<mir::Pressure> occupied_registers(const mir::Function& function, const mir::Block& block,
                                              std::span<const mir::Reg> live_out) {
  Occupied occupied(function);
  for (const mir::Reg reg : live_out) occupied.set(reg, true);
  std::vector<mir::Pressure> counts(block.instrs.size() + 1, occupied.count());
  for (size_t i = block.instrs.size(); i-- > 0;) {
    occupied.set(block.instrs[i].defs, true);
    const mir::Pressure after = occupied.count();
    occupied.set(block.instrs[i].defs, false);
    occupied.set(block.instrs[i].uses, true);
    counts[i] = max(after, occupied.count());
  }
  return counts;
}

}  // namespace lanewise::codegen::regalloc
