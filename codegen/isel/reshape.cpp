// Operations that only move bits: integer conversions, and building vectors or taking them apart.
#include "codegen/isel/selection.h"

namespace lanewise::codegen::isel {
namespace {

Value extend(Selection& s, ValueId id, Extension extension) {
  const ir::Instr& instr = s.function[id];
  const ValueId operand = instr.operands[0];
  const bool uniform = s.is_uniform(id);
  const Value one = Value::constant32(extension == Extension::Sign ? ~0U : 1);
  Value low = s.function[operand].type.is_bool() ? choose(s, operand, uniform, one, Value::constant32(0))
                                                 : extended(s, operand, extension);
  s.extensions[id] = extension;
  if (instr.type.dwords() == 1) return low;
  if (extension == Extension::Zero || s.fits(id, 31)) return low.joined(Value::constant32(0));
  return low.joined(dword_op(s, Op::AShr, uniform, low, Value::constant32(31)));
}

Value truncate(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  const ValueId operand = instr.operands[0];
  Value low = s.value(operand).low();
  if (instr.type.is_bool()) {
    const Value bit = dword_op(s, Op::And, false, low, Value::constant32(1));
    return s.masks.mark_active_only(s.emit.valu("v_cmp_ne_u32"_op, {Value::constant32(0), bit}));
  }
  if (s.function[operand].type.bits() >= 32 && s.fits(operand, instr.type.bits())) s.extensions[id] = Extension::Zero;
  return low;
}

// One dword of a vector of 8- or 16-bit elements.
Value pack(Selection& s, std::span<const ValueId> elements, u32 width) {
  const bool uniform = std::ranges::none_of(elements, [&](ValueId id) { return s.emit.has_vgprs(s.value(id)); });
  const auto is_variable = [&](ValueId id) { return !s.value(id).constant(); };
  if (width == 16 && elements.size() == 2 && std::ranges::all_of(elements, is_variable)) {
    constexpr u32 kLowHalves = 0x05040100;
    const Value low = s.value(elements[0]);
    const Value high = s.value(elements[1]);
    return uniform ? s.emit.salu("s_pack_ll_b32_b16"_op, {low, high})
                   : s.emit.valu("v_perm_b32"_op, {high, low, Value::constant32(kLowHalves)});
  }
  Value packed = Value::constant32(0);
  for (u32 i = 0; i < elements.size(); ++i) {
    const Value offset = Value::constant32(i * width);
    const Value field = extended(s, elements[i], i + 1 == elements.size() ? Extension::None : Extension::Zero);
    if (s.emit.has_vgprs(field) && !packed.is_zero()) {
      packed = s.emit.valu("v_lshl_or_b32"_op, {field, offset, packed});
    } else {
      packed = dword_op(s, Op::Or, false, packed, dword_op(s, Op::Shl, false, field, offset));
    }
  }
  return packed;
}

Value build(Selection& s, const ir::Instr& instr) {
  const std::span<const ValueId> elements = instr.operands;
  const u32 width = instr.type.element_bits;
  const size_t per_step = std::max(32 / width, 1U);
  Value vector;
  for (size_t i = 0; i < elements.size(); i += per_step) {
    const std::span<const ValueId> step = elements.subspan(i, std::min(per_step, elements.size() - i));
    vector = vector.joined(width >= 32 ? s.value(step[0]) : pack(s, step, width));
  }
  return vector;
}

Value extract(Selection& s, const ir::Instr& instr) {
  const u32 offset = instr.imm * instr.type.bits();
  const Value dwords = s.value(instr.operands[0]).slice(offset / 32, instr.type.dwords());
  return offset % 32 == 0 ? dwords : dword_op(s, Op::LShr, false, dwords, Value::constant32(offset % 32));
}

}  // namespace

Value select_reshape(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  switch (instr.op) {
    case Op::ZExt: return extend(s, id, Extension::Zero);
    case Op::SExt: return extend(s, id, Extension::Sign);
    case Op::Trunc: return truncate(s, id);
    case Op::Build: return build(s, instr);
    case Op::Extract: return extract(s, instr);
    default: s.extensions[id] = s.extensions[instr.operands[0]]; return s.value(instr.operands[0]);
  }
}

}  // namespace lanewise::codegen::isel
