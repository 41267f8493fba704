#include "codegen/machine/region.h"

#include <algorithm>

#include "codegen/machine/memory_dependence.h"

namespace lanewise::codegen::mir {
namespace {

// Memory dependences are found pair by pair, so this bounds the time for each instruction.
constexpr u32 kLargestRegion = 1024;

u32 end_of_node(const std::vector<Instr>& instrs, u32 first) {
  u32 end = first + 1;
  if (!instrs[first].writes_scc()) return end;
  for (u32 i = end; i < instrs.size(); ++i) {
    if (instrs[i].reads_scc()) {
      end = i + 1;
    } else if (instrs[i].writes_scc()) {
      break;
    }
  }
  return end;
}

}  // namespace

std::vector<Region> RegionFinder::regions_of(const Block& block) {
  std::vector<Region> regions(1);
  for (u32 first = 0, end = 0; first < block.instrs.size(); first = end) {
    end = end_of_node(block.instrs, first);
    const std::span<const Instr> instrs = std::span(block.instrs).subspan(first, end - first);
    if (std::ranges::any_of(instrs, is_scheduling_boundary)) {
      regions.push_back({.begin = end, .end = end});
      continue;
    }
    if (regions.back().nodes.size() == kLargestRegion) regions.push_back({.begin = first});
    regions.back().nodes.push_back({.instrs = instrs});
    regions.back().end = end;
  }
  std::erase_if(regions, [](const Region& region) { return region.nodes.size() < 2; });
  for (Region& region : regions) link(region);
  return regions;
}

void RegionFinder::link(Region& region) {
  std::vector<std::pair<u32, const Instr*>> accesses;
  std::vector<std::pair<u32, const Instr*>> writes;  // All but plain loads, which need not be compared with each other.
  for (u32 index = 0; index < region.nodes.size(); ++index) {
    Node& node = region.nodes[index];
    for (const Instr& instr : node.instrs) {
      for_each_reg(instr.uses, [&](Reg reg) {
        const u32 pred = defining_node_[reg] - nodes_before_ - 1;
        if (pred < index && std::ranges::find(node.preds, pred) == node.preds.end()) node.preds.push_back(pred);
        users_[reg].push_back(nodes_before_ + index + 1);
      });
      for_each_reg(instr.defs, [&](Reg reg) { defining_node_[reg] = nodes_before_ + index + 1; });
    }
    node.operand_preds = node.preds.size();
    for (const Instr& instr : node.instrs) {
      // A load is worth more early than its register is shared.
      for_each_reg(instr.defs, [&](Reg reg) {
        if (!replaced_[reg] || instr.is_load()) return;
        for (const u32 user : users_[replaced_[reg]]) {
          if (const u32 pred = user - nodes_before_ - 1; pred < index) node.preds.push_back(pred);
        }
      });
      if (!touches_memory(instr)) continue;
      for (const auto& [pred, earlier] : instr.has_side_effects() ? accesses : writes) {
        if (pred != index && must_precede(*earlier, instr)) node.preds.push_back(pred);
      }
      accesses.emplace_back(index, &instr);
      if (instr.has_side_effects()) writes.emplace_back(index, &instr);
    }
  }
  nodes_before_ += region.nodes.size();
}

u32 reorder(Block& block, const Region& region, const Order& order) {
  if (std::ranges::is_sorted(order)) return 0;
  std::vector<Instr> reordered;
  reordered.reserve(region.end - region.begin);
  u32 moved = 0;
  for (u32 i = 0; i < order.size(); ++i) {
    const std::span<const Instr> instrs = region.nodes[order[i]].instrs;
    const auto first = block.instrs.begin() + (instrs.data() - block.instrs.data());
    std::move(first, first + instrs.size(), std::back_inserter(reordered));
    moved += i + 1 < order.size() && order[i] > order[i + 1] ? 1 : 0;
  }
  std::ranges::move(reordered, block.instrs.begin() + region.begin);
  return moved;
}

}  // namespace lanewise::codegen::mir
