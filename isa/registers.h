// The registers that an instruction reads and writes, for wait, hazard and liveness code.
#pragma once

#include <array>

#include "isa/instruction.h"

namespace lanewise::isa {

// The row's type, except for vector memory addresses, whose width depends on the other operands.
OperandType source_type(const Instruction& instruction, u32 slot);

struct RegisterRange {
  Operand::Kind file = Operand::Kind::None;  // Sgpr (VCC, M0 and EXEC too, by their codes), Vgpr or Agpr.
  u16 first = 0;
  u16 count = 0;
  bool implicit = false;  // Not named by an operand.

  constexpr u32 end() const { return first + count; }
  constexpr bool overlaps(const RegisterRange& other) const {
    return file == other.file && first < other.end() && other.first < end();
  }
};

class RegisterList {
 public:
  void add(RegisterRange range) { ranges_[size_++] = range; }
  const RegisterRange* begin() const { return ranges_.data(); }
  const RegisterRange* end() const { return begin() + size_; }
  bool overlaps(const RegisterRange& range) const {
    return std::any_of(begin(), end(), [&](const RegisterRange& own) { return own.overlaps(range); });
  }

 private:
  std::array<RegisterRange, 8> ranges_;
  u8 size_ = 0;
};

// Both include implicit uses of VCC, EXEC and M0; for SCC and MODE, see the row. The destination counts as read when
// the instruction is meant to keep some of it: `reads_dst`, DPP, a preserving SDWA or a write to the high half.
// Registers reached through M0 (s_movrel, GPR indexing) are listed as if it were 0.
RegisterList registers_read(const Instruction& instruction);
RegisterList registers_written(const Instruction& instruction);

}  // namespace lanewise::isa
