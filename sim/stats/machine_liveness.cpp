#include "sim/stats/machine_liveness.h"

#include <algorithm>
#include <bitset>

#include "isa/registers.h"
#include "isa/target.h"

namespace lanewise::stats {
namespace {

// VGPRs, AGPRs, then SGPRs.
constexpr u32 kFirstSgpr = 2 * isa::kAddressableVgprs;
using Registers = std::bitset<kFirstSgpr + isa::kAddressableSgprs>;

struct Node {
  Registers read;
  Registers written;
  std::vector<size_t> successors;
  Registers wanted_before;  // Some path from here reads them before it writes them.
  Registers wanted_after;
  Registers set_before;  // Some path to here has written them.
};

Registers registers_of(const isa::RegisterList& list) {
  Registers registers;
  for (const isa::RegisterRange& range : list) {
    const bool is_scalar = range.file == isa::Operand::Kind::Sgpr;
    const u32 base = is_scalar ? kFirstSgpr : range.file == isa::Operand::Kind::Agpr ? isa::kAddressableVgprs : 0;
    const u32 end = std::min(range.end(), is_scalar ? isa::kAddressableSgprs : isa::kAddressableVgprs);
    for (u32 index = range.first; index < end; ++index) registers.set(base + index);
  }
  return registers;
}

std::vector<Node> build_graph(std::span<const isa::Decoded> code) {
  std::vector<i64> offsets = {0};
  for (const isa::Decoded& decoded : code) offsets.push_back(offsets.back() + decoded.bytes);

  std::vector<Node> nodes(code.size());
  for (size_t i = 0; i < code.size(); ++i) {
    const isa::Instruction& instruction = code[i].instruction;
    nodes[i].read = registers_of(isa::registers_read(instruction));
    nodes[i].written = registers_of(isa::registers_written(instruction));
    if (falls_through(*instruction.op) && i + 1 < code.size()) nodes[i].successors.push_back(i + 1);
    if (instruction.op->action != isa::Action::Branch) continue;
    const size_t target = std::ranges::lower_bound(offsets, offsets[i + 1] + 4 * instruction.imm) - offsets.begin();
    if (target < code.size()) nodes[i].successors.push_back(target);
  }
  return nodes;
}

bool grow(Registers& registers, const Registers& more) {
  const bool grows = (more & ~registers).any();
  registers |= more;
  return grows;
}

void find_wanted(std::vector<Node>& nodes) {
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      for (const size_t next : node->successors) node->wanted_after |= nodes[next].wanted_before;
      changed |= grow(node->wanted_before, node->read | (node->wanted_after & ~node->written));
    }
  }
}

// Without this, a value made in both arms of a branch would seem live from the entry, as either arm may be skipped.
void find_set(std::vector<Node>& nodes, LiveRegisters at_entry) {
  for (u32 index = 0; index < at_entry.vgprs; ++index) nodes.front().set_before.set(index);
  for (u32 index = 0; index < at_entry.sgprs; ++index) nodes.front().set_before.set(kFirstSgpr + index);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Node& node : nodes) {
      for (const size_t next : node.successors) changed |= grow(nodes[next].set_before, node.set_before | node.written);
    }
  }
}

LiveRegisters count(const Registers& registers) {
  const u32 sgprs = (registers >> kFirstSgpr).count();
  return {static_cast<u32>(registers.count()) - sgprs, sgprs};
}

}  // namespace

bool falls_through(const isa::OpInfo& op) {
  if (op.action == isa::Action::Branch) return op.condition != isa::Condition::Always;
  return op.action != isa::Action::EndProgram && op.action != isa::Action::SetPc;
}

std::vector<LiveRegisters> live_registers(std::span<const isa::Decoded> code, LiveRegisters set_at_entry) {
  if (code.empty()) return {};
  std::vector<Node> nodes = build_graph(code);
  find_wanted(nodes);
  find_set(nodes, set_at_entry);

  std::vector<LiveRegisters> live;
  for (const Node& node : nodes) {
    const LiveRegisters before = count(node.wanted_before & node.set_before);
    const LiveRegisters after = count((node.wanted_after & node.set_before) | node.written);
    live.push_back({std::max(before.vgprs, after.vgprs), std::max(before.sgprs, after.sgprs)});
  }
  return live;
}

u32 peak_live_vgprs(std::span<const isa::Decoded> code) {
  u32 peak = 0;
  for (const LiveRegisters& live : live_registers(code, {.vgprs = 1})) peak = std::max(peak, live.vgprs);
  return peak;
}

}  // namespace lanewise::stats
