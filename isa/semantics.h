// Runs an ALU row on one lane. This is the reference that every faster path must match bit for bit.
//
// Results are the same on every host:
// - A NaN that arithmetic or a conversion gives is the positive quiet NaN with no payload (0x7FC00000 in f32).
// - min and max order -0 below +0. A quiet NaN loses to a number; with MODE.IEEE set, a signalling one gives NaN.
// - Where MODE says so, denormal inputs become zeros of the same sign, and so do results that are denormal once
// rounded.
// - Conversions to integers truncate and saturate, and NaN gives 0.
// - rcp, rsq, sqrt, exp, log, sin and cos are worked out in f64 and rounded to nearest, whatever MODE holds.
//
// The caller owns the host's rounding mode: it keeps a HostRounding alive, and calls `prepare` before an instruction's
// lanes. That costs one comparison unless the mode has to change.
#pragma once

#include <cfenv>

#include "isa/instruction.h"

namespace lanewise::isa {

// The rounding that the host must have for a row that `rounds`.
inline Rounding required_rounding(Opcode op, u32 mode) {
  const u32 fields = mode & op->mode_fields;
  return static_cast<Rounding>(((op->mode_fields & kModeRoundF32) != 0 ? fields : fields >> 2) & 3);
}

// Gives this thread the default floating-point environment, and restores the old one at the end of its life.
class HostRounding {
 public:
  HostRounding();
  ~HostRounding();
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;

  void set(Rounding rounding) {
    if (rounding != current_) change(rounding);
  }
  void prepare(Opcode op, u32 mode) {
    if (op->rounds) set(required_rounding(op, mode));
  }

 private:
  void change(Rounding rounding);

  std::fenv_t saved_;
  Rounding current_ = Rounding::NearestEven;
};

// Applies the statement with source modifiers, op_sel, SDWA, omod, clamp and MODE's denormal fields. `inputs` holds
// whole registers, constants as constant_value gives them, and the old `dst` if merges_into_dst; its `imm` is ignored.
// The result is the whole new destination. DPP is the caller's: it fetches src[0] from another lane.
LaneResult apply_lane(const Instruction& instruction, const LaneInputs& inputs);

// Whether the result depends on the destination's old value: `reads_dst`, or a write to part of a register.
bool merges_into_dst(const Instruction& instruction);

// apply_lane for callers that run one lane now and then. It sets the host's rounding mode and restores it.
LaneResult evaluate(const Instruction& instruction, const LaneInputs& inputs);

}  // namespace lanewise::isa
