// Atomics that the hardware lacks become compare-swap loops on the word that holds them.
#include "codegen/expand/expansions.h"

namespace lanewise::codegen::expression {
namespace {

using ir::AddressSpace;
using ir::AtomicOp;

Value pick(IntPredicate predicate, Value a, Value b) { return select(compare(predicate, a, b), a, b); }

// What the instruction stores, given what was there.
Value updated(const ir::Instr& instr, Value old) {
  const Value x = old.emitter->value(instr.operands[1]);
  if (instr.op == Op::CmpSwap)
    return select(as_integer(old) == as_integer(x), old.emitter->value(instr.operands[2]), old);
  switch (static_cast<AtomicOp>(instr.imm)) {
    case AtomicOp::Swap: return x;
    case AtomicOp::Add:
    case AtomicOp::FAdd: return old + x;
    case AtomicOp::Sub: return old - x;
    case AtomicOp::And: return old & x;
    case AtomicOp::Or: return old | x;
    case AtomicOp::Xor: return old ^ x;
    case AtomicOp::Nand: return ~(old & x);
    case AtomicOp::SMin: return pick(IntPredicate::SLt, old, x);
    case AtomicOp::SMax: return pick(IntPredicate::SGt, old, x);
    case AtomicOp::UMin: return pick(IntPredicate::ULt, old, x);
    case AtomicOp::UMax: return pick(IntPredicate::UGt, old, x);
    case AtomicOp::Inc: return select(old < x, old + 1, 0);
    case AtomicOp::Dec: return select(old - 1 < x, old - 1, x);
    case AtomicOp::FMin: return binary(Op::FMin, old, x);
    case AtomicOp::FMax: return binary(Op::FMax, old, x);
  }
  return x;
}

// No other work-item can see private memory.
Value update_in_place(const ir::Instr& instr, Value address) {
  ir::MemoryAccess plain = instr.memory;
  plain.ordering = ir::Ordering::NotAtomic;
  const Value old = address.emitter->make({.op = Op::Load, .type = instr.type, .memory = plain}, Values{address});
  address.emitter->make({.op = Op::Store, .memory = plain}, Values{address, updated(instr, old)});
  return old;
}

}  // namespace

bool is_native_atomic(const ir::Instr& instr) {
  if (instr.memory.space == AddressSpace::Private || instr.type.bits() < 32) return false;
  if (instr.op == Op::CmpSwap) return true;
  const auto op = static_cast<AtomicOp>(instr.imm);
  if (op == AtomicOp::FMin || op == AtomicOp::FMax)
    return instr.type == ir::kF64 || instr.memory.space == AddressSpace::Lds;
  return op != AtomicOp::Nand;
}

Value expand_atomic(Emitter& emitter, const ir::Instr& instr) {
  const Value address = emitter.value(instr.operands[0]);
  if (instr.memory.space == AddressSpace::Private) return update_in_place(instr, address);

  const u32 bits = instr.type.bits();
  const Type word = ir::int_type(std::max(bits, 32U));
  const bool is_aligned = instr.memory.align >= 4 || bits >= 32;
  const Value word_address = is_aligned ? address : address & ~u64{3};
  const Value shift = is_aligned ? emitter.number(ir::kI32, 0) : (resize(address, ir::kI32) & 3) << 3;
  const Value others = ~(emitter.number(word, low_bits(bits)) << shift);

  ir::MemoryAccess access = instr.memory;
  access.align = word.bytes();
  ir::MemoryAccess guess = access;  // A stale one only costs another turn.
  guess.ordering = ir::Ordering::NotAtomic;
  const Value first = emitter.make({.op = Op::Load, .type = word, .memory = guess}, Values{word_address});

  const ir::BlockId before = emitter.block();
  const ir::BlockId loop = emitter.function().add_block("atomic.retry");
  const ir::BlockId done = emitter.function().add_block("atomic.done");
  emitter.jump(loop);
  emitter.move_to(loop);
  const Value expected = emitter.make({.op = Op::Phi, .type = word, .blocks = {before, loop}}, Values{first});
  const Value old = bitcast(resize(expected >> shift, ir::int_type(bits)), instr.type);
  const Value field = resize(as_integer(updated(instr, old)), word) << shift;
  const Value seen = emitter.make({.op = Op::CmpSwap, .type = word, .memory = access},
                                  Values{word_address, expected, (expected & others) | field});
  emitter.function()[expected.id].operands.push_back(seen.id);
  emitter.branch((seen == expected).id, done, loop);
  emitter.move_to(done);
  return old;
}

}  // namespace lanewise::codegen::expression
