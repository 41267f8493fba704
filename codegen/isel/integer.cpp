// Integer arithmetic of up to 32 bits. Narrower values are computed in whole dwords.
#include <bit>

#include "codegen/isel/selection.h"

namespace lanewise::codegen::isel {
namespace {

// outer(inner(a, b), c) as one instruction of the sources a, b, c.
struct Fusion {
  Op outer;
  Op inner;
  isa::Opcode op;
};

std::span<const Fusion> fusions() {
  static const std::array kFusions = {
      Fusion{Op::Add, Op::MulU24, "v_mad_u32_u24"_op}, Fusion{Op::Add, Op::MulS24, "v_mad_i32_i24"_op},
      Fusion{Op::Add, Op::Shl, "v_lshl_add_u32"_op},   Fusion{Op::Add, Op::Add, "v_add3_u32"_op},
      Fusion{Op::Add, Op::Xor, "v_xad_u32"_op},        Fusion{Op::Shl, Op::Add, "v_add_lshl_u32"_op},
      Fusion{Op::Or, Op::Shl, "v_lshl_or_b32"_op},     Fusion{Op::Or, Op::And, "v_and_or_b32"_op},
      Fusion{Op::Or, Op::Or, "v_or3_b32"_op},          Fusion{Op::UMin, Op::UMin, "v_min3_u32"_op},
      Fusion{Op::UMax, Op::UMax, "v_max3_u32"_op},     Fusion{Op::SMin, Op::SMin, "v_min3_i32"_op},
      Fusion{Op::SMax, Op::SMax, "v_max3_i32"_op},
  };
  return kFusions;
}

// Fusing pays only if no operand then has to be moved to a VGPR.
bool fits_constant_bus(Selection& s, const Sources& sources) {
  const Value* scalar = nullptr;
  for (const Source& source : sources) {
    if (s.emit.has_vgprs(source.value) || s.emit.is_inline(source, "v_add_u32"_op->src[0])) continue;
    if (scalar != nullptr && *scalar != source.value) return false;
    scalar = &source.value;
  }
  return true;
}

class IntegerSelector {
 public:
  IntegerSelector(Selection& s, ValueId id) : s_(s), id_(id), instr_(s.function[id]), uniform_(s.is_uniform(id)) {}

  Value select() {
    if (instr_.type == ir::kI32) {
      for (const auto pattern : {&IntegerSelector::as_bit_field, &IntegerSelector::as_bit_insert,
                                 &IntegerSelector::as_fusion, &IntegerSelector::as_special_add}) {
        if (const std::optional<Value> result = (this->*pattern)()) return *result;
      }
    }
    return plain();
  }

 private:
  Value operand(u32 index) const { return s_.value(instr_.operands[index]); }
  Value step(Op op, const Value& a, const Value& b) { return dword_op(s_, op, uniform_, a, b); }
  std::optional<u64> constant(ValueId id) const { return s_.function.constant_bits(id); }
  bool is_add() const { return instr_.op == Op::Add || (instr_.op == Op::Or && instr_.has(ir::Disjoint)); }

  Value unary(isa::Opcode scalar, isa::Opcode vector) {
    return uniform_ ? s_.emit.salu(scalar, {operand(0)}) : s_.emit.valu(vector, {operand(0)});
  }

  Value plain() {
    switch (instr_.op) {
      case Op::Shl: return shift(Extension::None);
      case Op::LShr: return shift(Extension::Zero);
      case Op::AShr: return shift(Extension::Sign);
      case Op::UMin:
      case Op::UMax: return ordered(Extension::Zero);
      case Op::SMin: return ordered(Extension::Sign);
      case Op::SMax:
        return is_scalar_magnitude() ? s_.emit.salu("s_abs_i32"_op, {operand(0)}) : ordered(Extension::Sign);
      case Op::MulU24: return multiply24(Extension::Zero, "v_mul_u32_u24"_op);
      case Op::MulS24: return multiply24(Extension::Sign, "v_mul_i32_i24"_op);
      case Op::FunnelShr: return funnel_shift();
      case Op::BitReverse: return unary("s_brev_b32"_op, "v_bfrev_b32"_op);
      case Op::FindHighBit: return unary("s_flbit_i32_b32"_op, "v_ffbh_u32"_op);
      case Op::FindLowBit: return unary("s_ff1_i32_b32"_op, "v_ffbl_b32"_op);
      case Op::PopCount:
        return uniform_ ? s_.emit.salu("s_bcnt1_i32_b32"_op, {operand(0)})
                        : s_.emit.valu("v_bcnt_u32_b32"_op, {operand(0), Value::constant32(0)});
      default: return step(instr_.op, operand(0), operand(1));
    }
  }

  Value shift(Extension extension) {
    const u32 width = instr_.type.bits();
    Value count = operand(1);
    if (width < 32 && !s_.fits(instr_.operands[1], std::countr_zero(width))) {
      count = dword_op(s_, Op::And, uniform_, count, Value::constant32(width - 1));
    }
    s_.extensions[id_] = extension;
    if (width < 32 && extension != Extension::None && count.constant()) {
      return bit_field(s_, uniform_, operand(0), *count.constant(), width - *count.constant(), extension);
    }
    return step(instr_.op, extended(s_, instr_.operands[0], extension), count);
  }

  Value ordered(Extension extension) {
    s_.extensions[id_] = extension;
    const Value a = extended(s_, instr_.operands[0], extension);
    return step(instr_.op, a, extended(s_, instr_.operands[1], extension));
  }

  // max(x, -x)
  bool is_scalar_magnitude() const {
    const ir::Instr* negation = s_.match(instr_.operands[1], Op::Sub);
    return uniform_ && instr_.type == ir::kI32 && negation != nullptr && constant(negation->operands[0]) == 0U &&
           negation->operands[1] == instr_.operands[0];
  }

  Value multiply24(Extension extension, isa::Opcode vector) {
    if (!uniform_) return s_.emit.valu(vector, {operand(0), operand(1)});
    const auto factor = [&](u32 index) {
      const bool is_short = s_.fits(instr_.operands[index], extension == Extension::Zero ? 24 : 23);
      return is_short ? operand(index) : bit_field(s_, true, operand(index), 0, 24, extension);
    };
    const Value a = factor(0);
    return step(Op::Mul, a, factor(1));
  }

  Value funnel_shift() {
    if (!uniform_) return s_.emit.valu("v_alignbit_b32"_op, {operand(0), operand(1), operand(2)});
    const Value count = step(Op::And, operand(2), Value::constant32(31));
    return s_.emit.salu("s_lshr_b64"_op, {operand(1).joined(operand(0)), count}).low();
  }

  // (x >> offset) & mask, and (x << up) >> down.
  std::optional<Value> as_bit_field() {
    const bool is_shift = instr_.op == Op::LShr || instr_.op == Op::AShr;
    if (instr_.op != Op::And && !is_shift) return std::nullopt;
    const ir::Instr* inner = s_.match_foldable(instr_.operands[0], is_shift ? Op::Shl : Op::LShr);
    const std::optional<u64> outer_bits = constant(instr_.operands[1]);
    const std::optional<u64> count = inner != nullptr ? constant(inner->operands[1]) : std::nullopt;
    if (!outer_bits || !count || *count >= 32) return std::nullopt;

    const Value source = s_.value(inner->operands[0]);
    if (is_shift) {
      if (*outer_bits < *count || *outer_bits >= 32) return std::nullopt;
      const Extension extension = instr_.op == Op::AShr ? Extension::Sign : Extension::Zero;
      return bit_field(s_, uniform_, source, *outer_bits - *count, 32 - *outer_bits, extension);
    }
    const u32 width = std::bit_width(*outer_bits);
    if (width == 0 || *outer_bits != low_bits(width) || *count + width > 32) return std::nullopt;
    return bit_field(s_, uniform_, source, *count, width, Extension::Zero);
  }

  // (a & mask) | (b & ~mask) for a constant mask, and ((a ^ b) & mask) ^ b for any.
  std::optional<Value> as_bit_insert() {
    if (uniform_ || (instr_.op != Op::Or && instr_.op != Op::Xor)) return std::nullopt;
    const auto insert = [&](ValueId mask, ValueId a, ValueId b) {
      return s_.emit.valu("v_bfi_b32"_op, {s_.value(mask), s_.value(a), s_.value(b)});
    };
    for (const u32 side : {0, 1}) {
      const ir::Instr* masked = s_.match_foldable(instr_.operands[side], Op::And);
      if (masked == nullptr) continue;
      const ValueId other = instr_.operands[1 - side];
      const ir::Instr* rest = instr_.op == Op::Or ? s_.match_foldable(other, Op::And) : nullptr;
      const std::optional<u64> mask = constant(masked->operands[1]);
      if (rest != nullptr && mask && constant(rest->operands[1]) == (*mask ^ low_bits(32))) {
        return insert(masked->operands[1], masked->operands[0], rest->operands[0]);
      }
      if (instr_.op != Op::Xor) continue;
      for (const u32 at : {0, 1}) {
        const ir::Instr* difference = s_.match_foldable(masked->operands[at], Op::Xor);
        if (difference == nullptr || std::ranges::count(difference->operands, other) != 1) continue;
        return insert(masked->operands[1 - at], difference->operands[difference->operands[0] == other ? 1 : 0], other);
      }
    }
    return std::nullopt;
  }

  std::optional<Value> as_fusion() {
    if (uniform_) return std::nullopt;
    for (const Fusion& fusion : fusions()) {
      if (fusion.outer != instr_.op && !(fusion.outer == Op::Add && is_add())) continue;
      for (u32 side = 0; side < (instr_.op == Op::Shl ? 1 : 2); ++side) {
        const ir::Instr* inner = s_.match_foldable(instr_.operands[side], fusion.inner);
        if (inner == nullptr || s_.is_uniform(instr_.operands[side])) continue;
        Sources sources = {s_.value(inner->operands[0]), s_.value(inner->operands[1]), operand(1 - side)};
        if (fits_constant_bus(s_, sources)) return s_.emit.valu(fusion.op, std::move(sources));
      }
    }
    return std::nullopt;
  }

  std::optional<Value> as_special_add() {
    if (!is_add()) return std::nullopt;
    for (const u32 side : {0, 1}) {
      const std::optional<Value> result = uniform_ ? scalar_add_of(instr_.operands[side], operand(1 - side))
                                                   : vector_add_of(instr_.operands[side], operand(1 - side));
      if (result) return result;
    }
    return std::nullopt;
  }

  std::optional<Value> scalar_add_of(ValueId term, const Value& other) {
    static const std::array kShiftAdds = {"s_lshl1_add_u32"_op, "s_lshl2_add_u32"_op, "s_lshl3_add_u32"_op,
                                          "s_lshl4_add_u32"_op};
    const ir::Instr* shifted = s_.match_foldable(term, Op::Shl);
    const u64 count = shifted != nullptr ? constant(shifted->operands[1]).value_or(0) : 0;
    if (count < 1 || count > kShiftAdds.size()) return std::nullopt;
    return s_.emit.salu(kShiftAdds[count - 1], {s_.value(shifted->operands[0]), other});
  }

  std::optional<Value> vector_add_of(ValueId term, const Value& other) {
    if (s_.is_uniform(term)) return std::nullopt;
    if (const ir::Instr* count = s_.match_foldable(term, Op::PopCount)) {
      return s_.emit.valu("v_bcnt_u32_b32"_op, {s_.value(count->operands[0]), other});
    }
    if (const ir::Instr* product = s_.match_foldable(term, Op::Mul)) {
      Sources sources = {s_.value(product->operands[0]), s_.value(product->operands[1]), other};
      if (!fits_constant_bus(s_, sources)) return std::nullopt;
      sources.back() = other.joined(Value::undefined(1));
      return s_.emit.valu("v_mad_u64_u32"_op, std::move(sources)).low();
    }
    const ir::Instr* bit = s_.match_foldable(term, Op::ZExt);
    if (bit == nullptr || !s_.function[bit->operands[0]].type.is_bool() || !s_.emit.has_vgprs(other))
      return std::nullopt;
    return s_.emit.valu("v_addc_co_u32"_op, {Value::constant32(0), other, s_.value(bit->operands[0])});
  }

  Selection& s_;
  const ValueId id_;
  const ir::Instr& instr_;
  const bool uniform_;
};

}  // namespace

Value select_integer(Selection& s, ValueId id) { return IntegerSelector(s, id).select(); }

}  // namespace lanewise::codegen::isel
