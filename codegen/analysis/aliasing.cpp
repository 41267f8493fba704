#include "codegen/analysis/aliasing.h"

#include <algorithm>

namespace lanewise::codegen::analysis {
namespace {

using ir::AddressSpace;
using ir::Op;

bool may_overlap(const ir::MemoryAccess& a, const ir::MemoryAccess& b) {
  const auto backing = [](AddressSpace space) {
    return space == AddressSpace::Constant ? AddressSpace::Global : space;
  };
  const bool is_flat = a.space == AddressSpace::Flat || b.space == AddressSpace::Flat;
  return (is_flat || backing(a.space) == backing(b.space)) && (a.object == 0 || b.object == 0 || a.object == b.object);
}

}  // namespace

bool is_plain_access(const ir::Instr& instr) {
  return (instr.op == Op::Load || instr.op == Op::Store) && !instr.memory.is_volatile &&
         instr.memory.ordering == ir::Ordering::NotAtomic;
}

bool may_conflict(const ir::Instr& access, const ir::Instr& other) {
  if (other.op < Op::Load || other.op > Op::CmpSwap) return other.has_side_effects() && !other.is_terminator();
  if (other.memory.is_volatile || other.memory.ordering > ir::Ordering::Monotonic) return true;
  if (access.op == Op::Load) {
    if (other.op == Op::Load || access.memory.invariant || access.memory.space == AddressSpace::Constant) return false;
  }
  return may_overlap(access.memory, other.memory);
}

bool is_free_in_block(const ir::Function& function, const ir::Instr& load) {
  return load.op == Op::Load && is_plain_access(load) &&
         std::ranges::none_of(function[load.parent].instrs,
                              [&](ir::ValueId other) { return may_conflict(load, function[other]); });
}

}  // namespace lanewise::codegen::analysis
