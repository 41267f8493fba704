// Compares, logic on booleans, and selects. A uniform compare is repeated before each user that takes it in SCC.
#include "codegen/isel/selection.h"

namespace lanewise::codegen::isel {
namespace {

using ir::IntPredicate;

constexpr u32 kAnyOrder = ir::Less | ir::Equal | ir::Greater;

// Vector compares are numbered by the set of relations that they accept.
struct Comparison {
  u32 relations = 0;
  bool is_signed = false;

  bool is_equality() const { return relations == ir::Equal || relations == (ir::Less | ir::Greater); }
  Extension extension() const { return is_signed ? Extension::Sign : Extension::Zero; }
};

Comparison comparison_of(const ir::Instr& compare) {
  constexpr std::array<u32, 4> kOrders = {ir::Less, ir::Less | ir::Equal, ir::Greater, ir::Greater | ir::Equal};
  const auto predicate = static_cast<IntPredicate>(compare.imm);
  if (predicate == IntPredicate::Eq) return {ir::Equal};
  if (predicate == IntPredicate::Ne) return {ir::Less | ir::Greater};
  return {kOrders[(compare.imm - static_cast<u32>(IntPredicate::ULt)) % 4], predicate >= IntPredicate::SLt};
}

struct Operands {
  Value a;
  Value b;
  Comparison comparison;
};

// 64-bit values whose high halves are zero compare as their low halves.
Operands integer_operands(Selection& s, const ir::Instr& compare) {
  Operands result{.comparison = comparison_of(compare)};
  result.a = extended(s, compare.operands[0], result.comparison.extension());
  result.b = extended(s, compare.operands[1], result.comparison.extension());
  if (result.a.dwords() == 2 && result.a.high().is_zero() && result.b.high().is_zero()) {
    return {result.a.low(), result.b.low(), {result.comparison.relations}};
  }
  return result;
}

Value vector_compare(Selection& s, const ir::Instr& compare, bool inverted) {
  const auto emit = [&](isa::Opcode never, u32 relations, Sources sources) {
    const isa::Opcode op = isa::find_opcode(isa::Format::Vopc, never->opcode + relations);
    return s.masks.mark_active_only(s.emit.valu(op, std::move(sources)));
  };
  if (compare.op == Op::FCmp) {
    const u32 bits = s.function[compare.operands[0]].type.bits();
    return emit(bits == 16   ? "v_cmp_f_f16"_op
                : bits == 32 ? "v_cmp_f_f32"_op
                             : "v_cmp_f_f64"_op,
                compare.imm ^ (inverted ? kAnyOrder | ir::Unordered : 0),
                {float_source(s, compare.operands[0]), float_source(s, compare.operands[1])});
  }
  const u32 flip = inverted ? kAnyOrder : 0;
  if (s.function[compare.operands[0]].type == ir::kI16) {
    const Comparison comparison = comparison_of(compare);
    return emit(comparison.is_signed ? "v_cmp_f_i16"_op : "v_cmp_f_u16"_op, comparison.relations ^ flip,
                {s.value(compare.operands[0]), s.value(compare.operands[1])});
  }
  const auto [a, b, comparison] = integer_operands(s, compare);
  const isa::Opcode narrow = comparison.is_signed ? "v_cmp_f_i32"_op : "v_cmp_f_u32"_op;
  const isa::Opcode wide = comparison.is_signed ? "v_cmp_f_i64"_op : "v_cmp_f_u64"_op;
  return emit(a.dwords() == 2 ? wide : narrow, comparison.relations ^ flip, {a, b});
}

// There is no ordered 64-bit scalar compare, but a subtraction's borrow is one. True if SCC is the inverse.
bool compare_by_borrow(Selection& s, Operands operands) {
  auto& [a, b, comparison] = operands;
  const bool inverted = (comparison.relations & ir::Equal) != 0;
  if ((inverted ? comparison.relations ^ kAnyOrder : comparison.relations) == ir::Greater) std::swap(a, b);
  const Value bias = Value::constant32(comparison.is_signed ? 1U << 31 : 0);
  const Value a_high = dword_op(s, Op::Xor, true, a.high(), bias);
  const Value b_high = dword_op(s, Op::Xor, true, b.high(), bias);
  s.emit.salu("s_sub_u32"_op, {a.low(), b.low()});
  s.emit.salu("s_subb_u32"_op, {a_high, b_high});
  return inverted;
}

bool scalar_compare(Selection& s, const ir::Instr& compare) {
  // By relations, from 1.
  static const std::array kUnsigned = {"s_cmp_lt_u32"_op, "s_cmp_eq_u32"_op, "s_cmp_le_u32"_op,
                                       "s_cmp_gt_u32"_op, "s_cmp_lg_u32"_op, "s_cmp_ge_u32"_op};
  static const std::array kSigned = {"s_cmp_lt_i32"_op, "s_cmp_eq_i32"_op, "s_cmp_le_i32"_op,
                                     "s_cmp_gt_i32"_op, "s_cmp_lg_i32"_op, "s_cmp_ge_i32"_op};
  const Operands operands = integer_operands(s, compare);
  const auto& [a, b, comparison] = operands;
  if (a.dwords() == 1) {
    s.emit.salu((comparison.is_signed ? kSigned : kUnsigned)[comparison.relations - 1], {a, b});
  } else if (comparison.is_equality()) {
    s.emit.salu(comparison.relations == ir::Equal ? "s_cmp_eq_u64"_op : "s_cmp_lg_u64"_op, {a, b});
  } else {
    return compare_by_borrow(s, operands);
  }
  return false;
}

bool is_scalar_compare(Selection& s, ValueId id) { return s.function[id].op == Op::ICmp && s.is_uniform(id); }

// The operand of a logical not.
ValueId negated_operand(Selection& s, ValueId id) {
  const ir::Instr* flip = s.match(id, Op::Xor);
  if (flip == nullptr) return {};
  if (s.function.constant_bits(flip->operands[1]) == 1U) return flip->operands[0];
  return s.function.constant_bits(flip->operands[0]) == 1U ? flip->operands[1] : ValueId();
}

Value choose_scalar(Selection& s, ValueId condition, Value if_true, Value if_false) {
  if (set_scc(s, condition)) std::swap(if_true, if_false);
  return s.emit.salu(if_true.dwords() == 2 ? "s_cselect_b64"_op : "s_cselect_b32"_op, {if_true, if_false});
}

Value choose_mask(Selection& s, const ir::Instr& select) {
  const auto [mask, inverted] = condition_mask(s, select.operands[0]);
  const Value if_set = s.value(select.operands[inverted ? 2 : 1]);
  const Value if_clear = s.value(select.operands[inverted ? 1 : 2]);
  if (if_set.is_all_ones()) return s.masks.either(mask, if_clear);
  if (if_clear.is_all_ones()) return s.masks.either_not(if_set, mask);
  const Value chosen = s.masks.both(if_set, mask);
  return s.masks.either(chosen, s.masks.without(if_clear, mask));
}

}  // namespace

Condition condition_mask(Selection& s, ValueId condition) {
  const ValueId operand = negated_operand(s, condition);
  if (!operand) return {s.value(condition)};
  const Condition inner = condition_mask(s, operand);
  return {inner.mask, !inner.inverted};
}

bool set_scc(Selection& s, ValueId condition) {
  if (const ValueId operand = negated_operand(s, condition)) return !set_scc(s, operand);
  if (is_scalar_compare(s, condition)) return scalar_compare(s, s.function[condition]);
  s.emit.salu("s_and_b64"_op, {s.value(condition), Value::exec()});
  return false;
}

Value select_compare(Selection& s, ValueId id, bool inverted) {
  if (!is_scalar_compare(s, id)) return vector_compare(s, s.function[id], inverted);
  return choose_scalar(s, id, Value::all_lanes(!inverted), Value::all_lanes(inverted));
}

Value select_boolean(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  if (const ValueId operand = negated_operand(s, id)) {
    if (s.match_foldable(operand, Op::ICmp) || s.match_foldable(operand, Op::FCmp))
      return select_compare(s, operand, true);
  }
  if (instr.op == Op::Xor) return s.masks.differing(s.value(instr.operands[0]), s.value(instr.operands[1]));

  Condition a = condition_mask(s, instr.operands[0]);
  Condition b = condition_mask(s, instr.operands[1]);
  if (a.inverted) std::swap(a, b);
  const bool is_and = instr.op == Op::And;
  if (a.inverted) return s.emit.salu(is_and ? "s_nor_b64"_op : "s_nand_b64"_op, {a.mask, b.mask});
  if (b.inverted) return is_and ? s.masks.without(a.mask, b.mask) : s.masks.either_not(a.mask, b.mask);
  return is_and ? s.masks.both(a.mask, b.mask) : s.masks.either(a.mask, b.mask);
}

Value choose(Selection& s, ValueId condition, bool uniform, Source if_true, Source if_false) {
  if (if_true.value.dwords() == 2 && !(uniform && if_true.value.high() != if_false.value.high())) {
    const Value low = choose(s, condition, uniform, if_true.value.low(), if_false.value.low());
    return low.joined(choose(s, condition, uniform, if_true.value.high(), if_false.value.high()));
  }
  const bool has_signs = if_true.neg || if_true.abs || if_false.neg || if_false.abs;
  if (!has_signs && (if_true.value == if_false.value || if_false.value.is_undefined())) return if_true.value;
  if (!has_signs && if_true.value.is_undefined()) return if_false.value;
  if (uniform) return choose_scalar(s, condition, if_true.value, if_false.value);

  const auto [mask, inverted] = condition_mask(s, condition);
  if (inverted) std::swap(if_true, if_false);
  return s.emit.valu("v_cndmask_b32"_op, {if_false, if_true, mask});
}

Value select_choice(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  if (instr.type.is_bool()) return choose_mask(s, instr);
  const Value if_true = s.value(instr.operands[1]);
  const Value if_false = s.value(instr.operands[2]);
  const bool in_vgprs = s.emit.has_vgprs(if_true) || s.emit.has_vgprs(if_false);
  const bool uniform = s.is_uniform(id) && (instr.type.is_int() || !in_vgprs);
  if (!uniform && instr.type == ir::kF32) {
    return choose(s, instr.operands[0], false, float_source(s, instr.operands[1]), float_source(s, instr.operands[2]));
  }
  return choose(s, instr.operands[0], uniform, if_true, if_false);
}

}  // namespace lanewise::codegen::isel
