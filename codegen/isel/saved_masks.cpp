#include "codegen/isel/saved_masks.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace lanewise::codegen::isel {
namespace {

constexpr u32 kMaskDwords = 2;

struct Region {
  mir::BlockId first;
  mir::BlockId end;
  u32 depth = 0;   // The regions around it.
  u32 height = 0;  // The deepest nest inside it.
};

// Regions nest properly along the layout.
std::vector<Region> nested_regions(const WaveGraph& graph) {
  std::vector<Region> regions;
  for (const DivergentIf& region : graph.ifs()) {
    regions.push_back({{graph.block(region.head).index + 1}, region.flip});
    regions.push_back({{region.flip.index + 1}, region.restore});
  }
  for (const DivergentLoop& region : graph.loops()) regions.push_back({graph.block(region.header), region.restore});
  std::ranges::sort(regions, {}, &Region::first);

  std::vector<Region*> open;
  const auto close = [&] {
    const u32 height = open.back()->height + 1;
    open.pop_back();
    if (!open.empty()) open.back()->height = std::max(open.back()->height, height);
  };
  for (Region& region : regions) {
    while (!open.empty() && open.back()->end < region.first) close();
    region.depth = open.size();
    open.push_back(&region);
  }
  while (!open.empty()) close();
  return regions;
}

}  // namespace

SavedMasks::SavedMasks(Emitter& emit, const WaveGraph& graph) : emit_(emit) {
  mir::Function& function = emit.function();
  for (const Region& region : nested_regions(graph)) {
    if (kMaskDwords * region.height < function.budget.sgprs) continue;
    homes_[region.end].first_slot = kMaskDwords * region.depth;
    function.parking_slots = std::max(function.parking_slots, kMaskDwords * (region.depth + 1));
  }
}

void SavedMasks::save(mir::BlockId region, const Value& mask) {
  Home& home = homes_[region];
  home.mask = mask;
  if (!home.first_slot) return;
  for (u32 i = 0; i < kMaskDwords; ++i) {
    const i32 slot = *home.first_slot + i;
    const mir::Operand dword = mir::Operand::of(mask.pieces[i].reg());
    emit_.append({.pseudo = mir::Pseudo::Park, .uses = {dword}, .imm = slot}).origin = isa::Origin::Spill;
  }
}

Value SavedMasks::fetch(mir::BlockId region) {
  auto [mask, first_slot] = homes_.at(region);
  if (!first_slot) return mask;
  const isa::Origin origin = std::exchange(emit_.stamp.origin, isa::Origin::Reload);
  for (u32 i = 0; i < kMaskDwords; ++i) {
    const i32 slot = *first_slot + i;
    const Value dword = emit_.append_with_result({.pseudo = mir::Pseudo::Unpark, .imm = slot}, mir::RegClass::Sgpr);
    mask.pieces[i] = dword.pieces[0];
  }
  emit_.stamp.origin = origin;
  return mask;
}

}  // namespace lanewise::codegen::isel
