// The instructions that move a dword between any two places. They leave SCC, VCC and EXEC as they were, as far as the
// program can tell: VCC is a temporary only in functions that keep no value in it.
#pragma once

#include <bitset>

#include "codegen/late/program.h"
#include "codegen/regalloc/spill_layout.h"

namespace lanewise::codegen::regalloc {

struct Place {
  mir::RegClass kind = mir::RegClass::Sgpr;
  u32 index = 0;

  isa::Operand operand() const { return mir::is_vector(kind) ? isa::Operand::vgpr(index) : isa::Operand::sgpr(index); }
  auto operator<=>(const Place&) const = default;
};

struct Move {
  Place to;
  Place from;
};

class MoveWriter {
 public:
  MoveWriter(const mir::Function& function, const SpillLayout& layout) : function_(function), layout_(layout) {}

  std::vector<late::Instr>* out = nullptr;
  late::Instr stamp;  // The source line, origin and counts for what is written.

  // The VGPRs that hold values, for a move between vector slots to scavenge another.
  std::bitset<isa::kAddressableVgprs> busy_vgprs;

  late::Instr& write(const isa::Instruction& machine);
  void move(Place to, Place from);
  void move(Place to, isa::Operand source);  // To a register.
  // All at once. Each move stays within its class.
  void move_in_parallel(std::vector<Move> moves);

 private:
  void swap(Place a, Place b);
  void spill_sgpr(u32 slot, isa::Operand source);
  void reload_sgpr(isa::Operand to, u32 slot);
  void spill_vgpr(u32 slot, isa::Operand source);
  void reload_vgpr(isa::Operand to, u32 slot);
  isa::Operand vgpr_for(u32 slot) const;
  isa::Operand lane_for(u32 slot) const;
  void access_with_one_lane(bool is_store, u32 slot);
  void access_frame(bool is_store, u32 offset, isa::Operand data);
  template <class Use>
  void with_scavenged_vgpr(Use use);

  const mir::Function& function_;
  const SpillLayout& layout_;
};

}  // namespace lanewise::codegen::regalloc
