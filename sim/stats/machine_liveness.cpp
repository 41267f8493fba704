#include "sim/stats/machine_liveness.h"

#include <algorithm>
#include <bitset>

#include "isa/registers.h"
#include "isa/target.h"

namespace lanewise::stats {
namespace {

using Registers = std::bitset<2 * isa::kAddressableVgprs>;

struct Node {
  Registers read;
  Registers written;
  std::vector<size_t> successors;
  Registers wanted_before;  // Some path from here reads them before it writes them.
  Registers wanted_after;
  Registers set_before;  // Some path to here has written them.
};

Registers vector_registers(const isa::RegisterList& list) {
  Registers registers;
  for (const isa::RegisterRange& range : list) {
    if (range.file == isa::Operand::Kind::Sgpr) continue;
    const u32 base = range.file == isa::Operand::Kind::Agpr ? isa::kAddressableVgprs : 0;
    for (u32 index = range.first; index < range.end(); ++index) registers.set(base + index);
  }
  return registers;
}

bool falls_through(const isa::OpInfo& op) {
  if (op.action == isa::Action::Branch) return op.condition != isa::Condition::Always;
  return op.action != isa::Action::EndProgram && op.action != isa::Action::SetPc;
}

std::vector<Node> build_graph(std::span<const isa::Decoded> code) {
  std::vector<i64> offsets = {0};
  for (const isa::Decoded& decoded : code) offsets.push_back(offsets.back() + decoded.bytes);

  std::vector<Node> nodes(code.size());
  for (size_t i = 0; i < code.size(); ++i) {
    const isa::Instruction& instruction = code[i].instruction;
    nodes[i].read = vector_registers(isa::registers_read(instruction));
    nodes[i].written = vector_registers(isa::registers_written(instruction));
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
void find_set(std::vector<Node>& nodes) {
  nodes.front().set_before.set(0);  // The item ids.
  for (bool changed = true; changed;) {
    changed = false;
    for (const Node& node : nodes) {
      for (const size_t next : node.successors) changed |= grow(nodes[next].set_before, node.set_before | node.written);
    }
  }
}

}  // namespace

u32 peak_live_vgprs(std::span<const isa::Decoded> code) {
  if (code.empty()) return 0;
  std::vector<Node> nodes = build_graph(code);
  find_wanted(nodes);
  find_set(nodes);

  size_t peak = 0;
  for (const Node& node : nodes) {
    const Registers before = node.wanted_before & node.set_before;
    const Registers after = (node.wanted_after & node.set_before) | node.written;
    peak = std::max({peak, before.count(), after.count()});
  }
  return peak;
}

}  // namespace lanewise::stats
