// Register pressure, counted in live dwords.
#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "codegen/machine/function.h"
#include "codegen/machine/liveness.h"

namespace lanewise::codegen::mir {

struct Pressure {
  i32 sgprs = 0;
  i32 vgprs = 0;

  i32 of(RegClass kind) const { return is_vector(kind) ? vgprs : sgprs; }
  // Slots count as nothing.
  void add(RegClass kind, i32 count) {
    if (kind == RegClass::Sgpr) sgprs += count;
    if (kind == RegClass::Vgpr) vgprs += count;
  }
  Pressure operator+(Pressure other) const { return {sgprs + other.sgprs, vgprs + other.vgprs}; }
  Pressure operator-(Pressure other) const { return {sgprs - other.sgprs, vgprs - other.vgprs}; }
  bool operator==(const Pressure&) const = default;
};

inline Pressure max(Pressure a, Pressure b) { return {std::max(a.sgprs, b.sgprs), std::max(a.vgprs, b.vgprs)}; }

// Walks up a block from its end.
class PressureTracker {
 public:
  struct Step {
    Pressure before;  // Live just before the instruction.
    Pressure peak;    // The more of that and what is live after it, its dead results included.
  };

  explicit PressureTracker(const Function& function) : function_(function), stamps_(function.regs.size()) {}

  void reset(std::span<const Reg> live_out);
  Pressure current() const { return current_; }
  bool is_live(Reg reg) const { return stamps_[reg] == stamp_; }

  // A place in the walk, valid until the next reset.
  using Mark = size_t;
  Mark mark() const { return changes_.size(); }
  void return_to(Mark mark);

  Step what_if(const Instr& instr) const;
  Step recede(const Instr& instr);

 private:
  void set_live(Reg reg, bool live);
  void flip(Reg reg);

  const Function& function_;
  IdVector<Reg, u32> stamps_;  // A register is live while it holds the current stamp, which makes a reset cheap.
  u32 stamp_ = 1;
  Pressure current_;
  std::vector<Reg> changes_;
};

// Walks down a stretch of a block in any order that its dependences allow.
class DownwardTracker {
 public:
  // `at_end` stands at the end of `instrs`.
  DownwardTracker(const Function& function, std::span<const Instr> instrs, const PressureTracker& at_end);

  // Returns by how much that raises the pressure.
  Pressure advance(std::span<const Instr> instrs);
  void take_back(std::span<const Instr> instrs);

 private:
  const Function& function_;
  std::unordered_map<u32, u32> uses_left_;  // By register. Being live at the end counts as a use.
};

IdVector<BlockId, Pressure> peak_pressure_by_block(const Function& function, const Liveness& liveness);
Pressure peak_pressure(const Function& function, const Liveness& liveness);

}  // namespace lanewise::codegen::mir
