// Single 32-bit integer steps, on whichever unit their operands allow.
#include "codegen/isel/selection.h"
#include "isa/error.h"

namespace lanewise::codegen::isel {
namespace {

struct Rows {
  isa::Opcode scalar;
  isa::Opcode vector;
  bool is_reversed = false;  // Vector shifts take the count first.
};

Rows rows_for(Op op) {
  switch (op) {
    case Op::Add: return {"s_add_i32"_op, "v_add_u32"_op};
    case Op::Sub: return {"s_sub_i32"_op, "v_sub_u32"_op};
    case Op::Mul: return {"s_mul_i32"_op, "v_mul_lo_u32"_op};
    case Op::MulHiU: return {"s_mul_hi_u32"_op, "v_mul_hi_u32"_op};
    case Op::MulHiS: return {"s_mul_hi_i32"_op, "v_mul_hi_i32"_op};
    case Op::And: return {"s_and_b32"_op, "v_and_b32"_op};
    case Op::Or: return {"s_or_b32"_op, "v_or_b32"_op};
    case Op::Xor: return {"s_xor_b32"_op, "v_xor_b32"_op};
    case Op::Shl: return {"s_lshl_b32"_op, "v_lshlrev_b32"_op, true};
    case Op::LShr: return {"s_lshr_b32"_op, "v_lshrrev_b32"_op, true};
    case Op::AShr: return {"s_ashr_i32"_op, "v_ashrrev_i32"_op, true};
    case Op::UMin: return {"s_min_u32"_op, "v_min_u32"_op};
    case Op::UMax: return {"s_max_u32"_op, "v_max_u32"_op};
    case Op::SMin: return {"s_min_i32"_op, "v_min_i32"_op};
    case Op::SMax: return {"s_max_i32"_op, "v_max_i32"_op};
    default: internal_error("operation {} is not a 32-bit step", static_cast<int>(op));
  }
}

// The halves of 64-bit values are often zero or all ones.
std::optional<Value> simplified(Op op, const Value& a, const Value& b) {
  switch (op) {
    case Op::Or:
      if (a.is_all_ones() || b.is_all_ones()) return Value::constant32(~0U);
      [[fallthrough]];
    case Op::Add:
    case Op::Xor: return a.is_zero() ? std::optional(b) : b.is_zero() ? std::optional(a) : std::nullopt;
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
      if (a.is_zero()) return Value::constant32(0);
      [[fallthrough]];
    case Op::Sub: return b.is_zero() ? std::optional(a) : std::nullopt;
    case Op::And:
      if (a.is_all_ones() || b.is_all_ones()) return a.is_all_ones() ? b : a;
      [[fallthrough]];
    case Op::Mul:
    case Op::MulHiU: return a.is_zero() || b.is_zero() ? std::optional(Value::constant32(0)) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

Value dword_op(Selection& s, Op op, bool uniform, const Value& a, const Value& b) {
  if (const std::optional<Value> result = simplified(op, a, b)) return *result;
  const Rows rows = rows_for(op);
  if (a.constant() && b.constant()) {
    return Value::constant32(rows.scalar->statement({.src = {*a.constant(), *b.constant()}}).value);
  }
  if (uniform || !(s.emit.has_vgprs(a) || s.emit.has_vgprs(b))) return s.emit.salu(rows.scalar, {a, b});
  return rows.is_reversed ? s.emit.valu(rows.vector, {b, a}) : s.emit.valu(rows.vector, {a, b});
}

Value bit_field(Selection& s, bool uniform, const Value& source, u32 offset, u32 width, Extension extension) {
  const bool is_signed = extension == Extension::Sign;
  if (const std::optional<u64> bits = source.constant()) {
    return Value::constant32(is_signed ? sign_extend(*bits >> offset, width) : *bits >> offset & low_bits(width));
  }
  if (offset + width == 32)
    return dword_op(s, is_signed ? Op::AShr : Op::LShr, uniform, source, Value::constant32(offset));
  if (offset == 0 && !is_signed) return dword_op(s, Op::And, uniform, source, Value::constant32(low_bits(width)));
  if (uniform || !s.emit.has_vgprs(source)) {
    return s.emit.salu(is_signed ? "s_bfe_i32"_op : "s_bfe_u32"_op, {source, Value::constant32(offset | width << 16)});
  }
  return s.emit.valu(is_signed ? "v_bfe_i32"_op : "v_bfe_u32"_op,
                     {source, Value::constant32(offset), Value::constant32(width)});
}

Value extended(Selection& s, ValueId id, Extension extension) {
  const ir::Instr& instr = s.function[id];
  const u32 width = instr.type.bits();
  if (width >= 32 || extension == Extension::None || s.extensions[id] == extension) return s.value(id);

  // A field that was shifted down can be extracted from where it lay.
  const bool uniform = s.is_uniform(id);
  if (instr.op == Op::Extract) {
    const u32 offset = instr.imm * width;
    return bit_field(s, uniform, s.value(instr.operands[0]).dword(offset / 32), offset % 32, width, extension);
  }
  const ir::Instr* shift = instr.op == Op::Trunc ? s.match(instr.operands[0], Op::LShr) : nullptr;
  if (shift != nullptr && shift->type == ir::kI32) {
    const std::optional<u64> offset = s.function.constant_bits(shift->operands[1]);
    if (offset && *offset + width <= 32)
      return bit_field(s, uniform, s.value(shift->operands[0]), *offset, width, extension);
  }
  return bit_field(s, uniform, s.value(id), 0, width, extension);
}

}  // namespace lanewise::codegen::isel
