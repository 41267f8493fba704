// Orders each block first for the fewest registers. That decides the occupancy, and the registers that this occupancy
// leaves over are then spent on starting loads early.
#include <ranges>

#include "codegen/machine/carried_values.h"
#include "codegen/machine/occupancy.h"
#include "codegen/machine/orders.h"
#include "codegen/machine/passes.h"

namespace lanewise::codegen::mir {
namespace {

// The allocator loses a few registers to alignment.
constexpr Pressure kMargin = {.sgprs = 6, .vgprs = 2};

// Calls `choose(region, tracker)` from the end of each block to its start.
template <class Choose>
u32 reorder_regions(Function& function, const Liveness& liveness, const IdVector<Reg, Reg>& replaced, Choose choose) {
  RegionFinder finder(replaced);
  PressureTracker tracker(function);
  u32 moved = 0;
  for (const BlockId id : function.block_ids()) {
    Block& block = function.blocks[id];
    if (block.instrs.size() < 2) continue;
    tracker.reset(liveness.live_out(id));
    u32 at = block.instrs.size();
    const std::vector<Region> regions = finder.regions_of(block);
    for (const Region& region : std::views::reverse(regions)) {
      while (at > region.end) tracker.recede(block.instrs[--at]);
      moved += reorder(block, region, choose(region, tracker));
      at = region.begin;
    }
  }
  return moved;
}

// A run of loads may be replayed, so one that overwrote the run's address would have to start a run of its own.
// One that reused an unread lane of an earlier result would have to wait for it.
void hold_registers_through_scalar_runs(Block& block) {
  Insertions insertions;
  Instr keep{.pseudo = Pseudo::Keep};
  for (u32 i = 0, length = 0; i <= block.instrs.size(); ++i) {
    if (i < block.instrs.size() && block.instrs[i].is_load() && block.instrs[i].op->format == isa::Format::Smem) {
      for_each_reg(block.instrs[i].uses, [&](Reg reg) { keep.uses.push_back(Operand::of(reg)); });
      for_each_reg(block.instrs[i].defs, [&](Reg reg) { keep.uses.push_back(Operand::of(reg)); });
      ++length;
    } else if (length > 0) {
      if (length > 1) insertions.emplace_back(i, keep);
      keep.uses.clear();
      length = 0;
    }
  }
  insert(block, insertions);
}

}  // namespace

u32 schedule(Function& function, const isa::Target& target) {
  const Liveness liveness(function);
  const i32 affordable = (same_occupancy_limit(function, target, {}) - kMargin).vgprs;
  const IdVector<Reg, Reg> replaced = replaced_on_back_edge(function);
  u32 moved = delay_next_values(function, replaced);
  moved += reorder_regions(function, liveness, replaced, [&](const Region& region, PressureTracker& tracker) {
    return order_for_pressure(region, tracker, affordable);
  });

  const Pressure least = peak_pressure(function, liveness);
  const Pressure most = same_occupancy_limit(function, target, least) - kMargin;
  const PressureLimits limits{.for_loads = most,
                              .for_arithmetic = {most.sgprs, std::min(least.vgprs + least.vgprs / 4, most.vgprs)}};
  moved += reorder_regions(function, liveness, replaced, [&](const Region& region, PressureTracker& tracker) {
    return order_for_latency(function, region, tracker, limits);
  });
  for (const BlockId id : function.block_ids()) hold_registers_through_scalar_runs(function.blocks[id]);
  return moved;
}

}  // namespace lanewise::codegen::mir
