// Follows one MODE bit at a time along every path, as 0, 1 or unknown. A block is entered at most once with each, so
// every value that can reach an instruction is tried there.
#include <array>

#include "codegen/late/passes.h"
#include "isa/error.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;

constexpr u32 kUnknown = 2;
constexpr u32 kRoundingBits = 4;
constexpr u32 kFloatBits = 8;

bool sets_bit(const Instr& instr, u32 bit) {
  if (instr.action() != Action::SetReg) return false;
  const isa::HwRegField field = isa::unpack_hwreg(instr.machine.imm);
  return field.id == isa::kHwRegMode && (field.mask() >> bit & 1) != 0;
}

u32 value_set(const Instr& setreg, u32 bit) {
  const isa::Operand source = setreg.machine.src[0];
  if (source.kind != isa::Operand::Kind::Literal) return kUnknown;
  return source.value >> (bit - isa::unpack_hwreg(setreg.machine.imm).offset) & 1;
}

bool program_controls(const Function& function, u32 bit) {
  if (!function.dynamic_mode) return false;
  for (const Block& block : function.blocks) {
    for (const Instr& instr : block.instrs) {
      if (sets_bit(instr, bit) && instr.origin != isa::Origin::Setreg) return true;
      if (sets_bit(instr, bit) && value_set(instr, bit) == kUnknown) return true;
    }
  }
  return bit < kRoundingBits;
}

void check_bit(const Function& function, u32 bit) {
  const u32 usual = function.mode >> bit & 1;
  const bool dynamic = program_controls(function, bit);
  std::vector<std::array<bool, 3>> entered(function.blocks.size());
  std::vector<std::pair<u32, u32>> paths = {{0, dynamic && !function.kernel ? kUnknown : usual}};
  while (!paths.empty()) {
    auto [block, value] = paths.back();
    paths.pop_back();
    if (std::exchange(entered[block][value], true)) continue;
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    for (size_t i = 0; i < instrs.size(); ++i) {
      const Instr& instr = instrs[i];
      const bool stated = (instr.mode.mask >> bit & 1) != 0;
      const u32 needed = stated ? instr.mode.value >> bit & 1 : usual;
      if ((stated || (instr.is_call_or_return() && !dynamic)) && value != needed) {
        internal_error("{}: MODE bit {} must be {}, but may be {}", describe_place(function, block, i), bit, needed,
                       std::array{"0", "1", "unknown"}[value]);
      }
      if (sets_bit(instr, bit)) value = value_set(instr, bit);
      if (dynamic && instr.action() == Action::SwapPc) value = kUnknown;
    }
    for (const u32 successor : successors(function, block)) paths.emplace_back(successor, value);
  }
}

}  // namespace

void check_mode(const Function& function) {
  for (u32 bit = 0; bit < kFloatBits && !function.blocks.empty(); ++bit) check_bit(function, bit);
}

}  // namespace lanewise::codegen::late
