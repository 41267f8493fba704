#include "codegen/machine/pressure.h"

#include <ranges>

namespace lanewise::codegen::mir {

void PressureTracker::reset(std::span<const Reg> live_out) {
  ++stamp_;
  current_ = {};
  changes_.clear();
  for (const Reg reg : live_out) set_live(reg, true);
}

void PressureTracker::set_live(Reg reg, bool live) {
  if (is_live(reg) == live) return;
  flip(reg);
  changes_.push_back(reg);
}

void PressureTracker::flip(Reg reg) {
  stamps_[reg] = is_live(reg) ? 0 : stamp_;
  current_.add(function_.class_of(reg), is_live(reg) ? 1 : -1);
}

void PressureTracker::return_to(Mark mark) {
  for (; changes_.size() > mark; changes_.pop_back()) flip(changes_.back());
}

PressureTracker::Step PressureTracker::what_if(const Instr& instr) const {
  Pressure after = current_;
  Pressure before = current_;
  for_each_reg(instr.defs, [&](Reg reg) {
    is_live(reg) ? before.add(function_.class_of(reg), -1) : after.add(function_.class_of(reg), 1);
  });
  llvm::SmallVector<Reg, 8> born;
  for_each_reg(instr.uses, [&](Reg reg) {
    if (is_live(reg) || std::ranges::find(born, reg) != born.end()) return;
    born.push_back(reg);
    before.add(function_.class_of(reg), 1);
  });
  return {.before = before, .peak = max(before, after)};
}

PressureTracker::Step PressureTracker::recede(const Instr& instr) {
  for_each_reg(instr.defs, [&](Reg reg) { set_live(reg, true); });
  const Pressure after = current_;
  for_each_reg(instr.defs, [&](Reg reg) { set_live(reg, false); });
  for_each_reg(instr.uses, [&](Reg reg) { set_live(reg, true); });
  return {.before = current_, .peak = max(current_, after)};
}

DownwardTracker::DownwardTracker(const Function& function, std::span<const Instr> instrs, const PressureTracker& at_end)
    : function_(function) {
  for (const Instr& instr : instrs) {
    for_each_reg(instr.uses, [&](Reg reg) { ++uses_left_.try_emplace(reg.index, at_end.is_live(reg)).first->second; });
  }
}

Pressure DownwardTracker::advance(std::span<const Instr> instrs) {
  Pressure growth;
  for (const Instr& instr : instrs) {
    for_each_reg(instr.defs, [&](Reg reg) { growth.add(function_.class_of(reg), 1); });
    for_each_reg(instr.uses, [&](Reg reg) {
      if (--uses_left_[reg.index] == 0) growth.add(function_.class_of(reg), -1);
    });
  }
  return growth;
}

void DownwardTracker::take_back(std::span<const Instr> instrs) {
  for (const Instr& instr : instrs) for_each_reg(instr.uses, [&](Reg reg) { ++uses_left_[reg.index]; });
}

IdVector<BlockId, Pressure> peak_pressure_by_block(const Function& function, const Liveness& liveness) {
  IdVector<BlockId, Pressure> peaks(function.blocks.size());
  PressureTracker tracker(function);
  for (const BlockId id : function.block_ids()) {
    tracker.reset(liveness.live_out(id));
    peaks[id] = tracker.current();
    for (const Instr& instr : std::views::reverse(function.blocks[id].instrs)) {
      peaks[id] = max(peaks[id], tracker.recede(instr).peak);
    }
  }
  return peaks;
}

Pressure peak_pressure(const Function& function, const Liveness& liveness) {
  const IdVector<BlockId, Pressure> peaks = peak_pressure_by_block(function, liveness);
  Pressure peak;
  for (const BlockId id : function.block_ids()) peak = max(peak, peaks[id]);
  return peak;
}

}  // namespace lanewise::codegen::mir
