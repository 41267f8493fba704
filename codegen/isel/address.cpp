#include "codegen/isel/address.h"

#include <bit>

#include "isa/encode.h"

namespace lanewise::codegen::isel {
namespace {

struct Displaced {
  ValueId base;
  i64 offset = 0;
};

bool is_sum(const ir::Instr& instr) { return instr.op == Op::Add || (instr.op == Op::Or && instr.has(ir::Disjoint)); }

// Takes constants off an address for as long as `accepts(sum, total)`.
template <class Accepts>
Displaced peel(const Selection& s, ValueId address, Accepts accepts) {
  Displaced result{address};
  while (is_sum(s.function[result.base])) {
    const ir::Instr& sum = s.function[result.base];
    const u32 side = s.function.constant_bits(sum.operands[1]) ? 1 : 0;
    const std::optional<u64> bits = s.function.constant_bits(sum.operands[side]);
    if (!bits) break;
    const i64 total = static_cast<i64>(static_cast<u64>(result.offset) + sign_extend(*bits, sum.type.bits()));
    if (!accepts(sum, total)) break;
    result = {sum.operands[1 - side], total};
  }
  return result;
}

Displaced peel_all(const Selection& s, ValueId address) {
  return peel(s, address, [](const ir::Instr&, i64) { return true; });
}

// A uniform pointer plus an index that fits 32 unsigned bits.
struct Indexed {
  Value base;
  Value index;
};

std::optional<Indexed> as_indexed(const Selection& s, ValueId address) {
  const ir::Instr* sum = s.match(address, Op::Add);
  if (sum == nullptr) return std::nullopt;
  for (const u32 side : {0, 1}) {
    const Value index = s.value(sum->operands[1 - side]);
    if (s.is_uniform(sum->operands[side]) && index.high().is_zero())
      return Indexed{s.value(sum->operands[side]), index.low()};
  }
  return std::nullopt;
}

// Keeps the part of an offset that the instruction can hold, and returns the rest. Neighbours get the same rest.
u64 take_excess(i64& offset, isa::OffsetRange range) {
  if (range.contains(offset)) return 0;
  const i64 kept = offset & (std::bit_floor(static_cast<u32>(range.max) + 1) - 1);
  return static_cast<u64>(std::exchange(offset, kept)) - kept;
}

Address global_address(Selection& s, ValueId address, isa::OffsetRange range) {
  auto [base, offset] = peel_all(s, address);
  const Value excess = Value::constant64(take_excess(offset, range));
  const Value pointer = s.value(base);
  std::optional<Indexed> indexed =
      s.emit.has_vgprs(pointer) ? as_indexed(s, base) : Indexed{pointer, Value::constant32(0)};
  if (!indexed)
    return {.vector = s.emit.in_vgprs(add64(s, false, pointer, excess)), .offset = static_cast<i32>(offset)};
  return {.vector = s.emit.in_vgprs(indexed->index),
          .scalar = s.emit.in_sgprs(add64(s, true, indexed->base, excess)),
          .offset = static_cast<i32>(offset)};
}

Address scalar_address(Selection& s, ValueId address, isa::OffsetRange range) {
  auto [base, offset] = peel(s, address, [](const ir::Instr&, i64 total) { return total % 4 == 0; });
  Value pointer = s.value(base);
  Address result;
  const ir::Instr* special = s.match(base, Op::Special);
  if (special != nullptr && special->imm == static_cast<u64>(ir::Special::ImplicitArgPointer) && s.function.kernel) {
    pointer = s.inputs.special(ir::Special::KernargPointer);
    offset += s.function.kernel->implicit_arg_offset;
  } else if (const std::optional<Indexed> indexed = as_indexed(s, base)) {
    pointer = indexed->base;
    result.vector = s.emit.in_sgprs(indexed->index);
  }
  const u64 excess = take_excess(offset, {.min = 0, .max = range.max});
  result.scalar = s.emit.in_sgprs(add64(s, true, pointer, Value::constant64(excess)));
  result.offset = static_cast<i32>(offset);
  return result;
}

Address lds_address(Selection& s, ValueId address, isa::OffsetRange range) {
  const Displaced split = peel(s, address, [&](const ir::Instr&, i64 total) { return range.contains(total); });
  const std::optional<u64> fixed = s.value(split.base).constant();
  if (fixed && range.contains(*fixed + split.offset)) {
    return {.vector = s.emit.in_vgprs(Value::constant32(0)), .offset = static_cast<i32>(*fixed + split.offset)};
  }
  return {.vector = s.emit.in_vgprs(s.value(split.base)), .offset = static_cast<i32>(split.offset)};
}

// The base alone picks a flat address's aperture, and a scratch base may not be negative, so it must itself point
// into the object.
Address in_bounds_address(Selection& s, ValueId address, isa::OffsetRange range, bool is_scratch) {
  const Displaced split = peel(s, address, [&](const ir::Instr& sum, i64 total) {
    const bool is_pointer = sum.has(ir::PointerAdd) && s.function.constant_bits(sum.operands[1]);
    return range.contains(total) && (is_pointer || (is_scratch && s.fits(sum.operands[0], 31)));
  });
  const Value base = s.value(split.base);
  const auto offset = static_cast<i32>(split.offset);
  if (!is_scratch || s.emit.has_vgprs(base)) return {.vector = s.emit.in_vgprs(base), .offset = offset};
  if (base.constant() && range.contains(*base.constant() + offset))
    return {.offset = static_cast<i32>(*base.constant() + offset)};
  return {.scalar = s.emit.in_sgprs(base), .offset = offset};
}

}  // namespace

Address select_address(Selection& s, isa::Opcode op, ValueId address, u32 span) {
  isa::OffsetRange range = isa::offset_range(op);
  range.max -= span;
  switch (op->format) {
    case isa::Format::Smem: return scalar_address(s, address, range);
    case isa::Format::Ds: return lds_address(s, address, range);
    case isa::Format::Global: return global_address(s, address, range);
    default: return in_bounds_address(s, address, range, op->format == isa::Format::Scratch);
  }
}

}  // namespace lanewise::codegen::isel
