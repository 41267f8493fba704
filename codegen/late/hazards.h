// The pairs of instructions that the hardware does not keep apart by itself. Each instruction between them is one wait
// state, and s_nop N is N + 1.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "codegen/late/program.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {

// An instruction with its registers looked up.
struct Footprint {
  explicit Footprint(const Instr& of)
      : instr(&of), reads(isa::registers_read(of.machine)), writes(isa::registers_written(of.machine)) {}

  const isa::Instruction& machine() const { return instr->machine; }
  const isa::OpInfo& op() const { return *instr->machine.op; }

  const Instr* instr;
  isa::RegisterList reads;
  isa::RegisterList writes;
};

// Something that a recent instruction did.
struct Hazard {
  enum class Cause : u8 {
    ValuWroteSgpr,
    ValuWroteVgpr,
    TranscendentalWrote,
    WrotePartOfVgpr,
    DotWrote,
    MfmaWrote,
    MfmaReadAddend,
    WideStoreRead,
    SaluWroteM0,
    WroteHwReg,
    WroteVskip,
    // A run of memory instructions may be replayed after a page fault, so it must not destroy its own inputs.
    ClauseRead,
    ClauseWrote,
  };

  Cause cause;
  u8 age = 0;                    // Wait states since.
  isa::RegisterRange registers;  // For WroteHwReg, `first` is the register's id.
  isa::Opcode by = nullptr;
};

class RecentHazards {
 public:
  u32 wait_states_before(const Footprint& next) const;
  void pass(u32 wait_states);
  void issue(const Footprint& next);
  bool merge(const RecentHazards& other);

 private:
  bool breaks_clause(const Footprint& next) const;
  bool add(const Hazard& hazard);

  llvm::SmallVector<Hazard, 6> hazards_;
};

}  // namespace lanewise::codegen::late
