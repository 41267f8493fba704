// Follows undefined values through one instruction. Compilers copy, spill and compute on them freely, so one is
// reported only where it matters: in a store to global memory, an address, a branch or EXEC.
#pragma once

#include <string_view>

#include "sim/exec/checks/check.h"
#include "sim/exec/checks/uninitialised/shadow.h"

namespace lanewise::exec::uninitialised {

struct Tracker {
  const Step& step;
  WaveShadow& shadow;
  LdsShadow& lds;

  const isa::Instruction& instruction() const { return *step.op.instruction; }
  Row& row(isa::Operand::Kind file, u32 number) const {
    return (file == isa::Operand::Kind::Vgpr ? shadow.vgprs : shadow.agprs)[number];
  }

  // Of any operand. A scalar one is the same in every lane.
  Taint read(isa::Operand operand, u32 dword, u32 lane) const;
  u64 undefined_lanes(isa::Operand operand, u32 dwords) const;
  void write(isa::Operand operand, u32 dword, u32 lane, const Taint& taint) const;

  // Marks all that the instruction writes as defined: vector registers in `lanes`, and scalar ones whole.
  void define_results(u64 lanes) const {
    for (const isa::RegisterRange& range : step.facts.writes) {
      for (u32 number = range.first; number < range.end(); ++number) {
        if (range.file == isa::Operand::Kind::Sgpr) {
          shadow.sgpr_bits[number] = 0;
        } else {
          row(range.file, number).define(lanes);
        }
      }
    }
    if ((step.op.row->implicit_writes & isa::UsesScc) != 0) shadow.scc.bits = 0;
  }

  // `use` says what the instruction does with the value. These may return, with the finding postponed.
  void report(const Taint& taint, u32 lane, std::string_view use) const;
  void require(isa::Operand operand, u32 dwords, u64 lanes, std::string_view use) const;
  void require_exec() const;
};

// Each is in the file of its name.
void follow_arithmetic(const Tracker& tracker);
void follow_memory(const Tracker& tracker);
bool follow_across_lanes(const Tracker& tracker);  // False if the instruction is not of that kind.

}  // namespace lanewise::exec::uninitialised
