#include "codegen/machine/memory_dependence.h"

namespace lanewise::codegen::mir {
namespace {

using ir::AddressSpace;
using isa::Action;

bool is_fence(const Instr& instr) {
  return instr.pseudo == Pseudo::OrderMemory || instr.is(Action::Waitcnt) || instr.is(Action::Barrier) ||
         instr.is(Action::CacheInvalidate) || instr.is(Action::CacheWriteBack);
}

bool is_ordered(const Instr& instr) {
  return instr.memory.is_volatile || instr.memory.ordering != ir::Ordering::NotAtomic;
}

bool same_address_registers(const Instr& a, const Instr& b) {
  if (a.op->format != b.op->format || a.uses[0] != b.uses[0]) return false;
  if (a.op->format == isa::Format::Ds) return true;
  const u32 second = a.op->format == isa::Format::Smem ? 1 : 2;
  return a.uses[second] == b.uses[second];
}

llvm::SmallVector<i32, 2> offsets(const Instr& instr) {
  const i32 stride = instr.op->memory.pair_stride;
  if (stride == 0) return {instr.imm};
  return {(instr.imm & 0xFF) * stride, (instr.imm >> 8) * stride};
}

bool may_overlap(const Instr& a, const Instr& b) {
  const bool is_flat = a.memory.space == AddressSpace::Flat || b.memory.space == AddressSpace::Flat;
  if (!is_flat && a.memory.space != b.memory.space) return false;
  if (a.memory.object != 0 && b.memory.object != 0 && a.memory.object != b.memory.object) return false;
  if (!same_address_registers(a, b)) return true;
  for (const i32 at_a : offsets(a)) {
    for (const i32 at_b : offsets(b)) {
      if (at_a < at_b + b.op->memory.bytes && at_b < at_a + a.op->memory.bytes) return true;
    }
  }
  return false;
}

}  // namespace

bool touches_memory(const Instr& instr) {
  return is_fence(instr) || (instr.is(Action::Memory) && instr.memory.space != AddressSpace::Constant);
}

bool must_precede(const Instr& earlier, const Instr& later) {
  if (later.is_load() && later.memory.invariant) return false;
  if (is_fence(earlier) || is_fence(later)) {
    const auto is_private = [](const Instr& instr) {
      return !is_fence(instr) && instr.memory.space == AddressSpace::Private;
    };
    return !is_private(earlier) && !is_private(later);
  }
  if (is_ordered(earlier) && is_ordered(later)) return true;
  return !(earlier.is_load() && later.is_load()) && may_overlap(earlier, later);
}

bool is_scheduling_boundary(const Instr& instr) {
  if (instr.is(Action::Memory) || is_fence(instr)) return false;
  return instr.has_side_effects() || instr.is(Action::GetReg);
}

}  // namespace lanewise::codegen::mir
