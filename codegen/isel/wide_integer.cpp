// 64-bit integer arithmetic. Most of it computes addresses, where the high half is often known or a 32-bit index is
// scaled and added in one instruction.
#include <ranges>

#include "codegen/isel/selection.h"

namespace lanewise::codegen::isel {
namespace {

constexpr u32 kLargestAddShift = 4;  // Of v_lshl_add_u64.

// A product of two 32-bit factors.
struct Product {
  Value a;
  Value b;
  bool is_signed = false;
};

// The result's low half depends on the operands' low halves alone.
bool carries_only_upwards(Op op) {
  return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
         op == Op::Shl;
}

class WideSelector {
 public:
  WideSelector(Selection& s, ValueId id) : s_(s), id_(id), instr_(s.function[id]), uniform_(s.is_uniform(id)) {}

  Value select() {
    const bool is_small = s_.fits(id_, 32);
    const bool is_long_shift = instr_.op == Op::Shl && !s_.fits(instr_.operands[1], 5);
    if ((is_small || s_.only_low_half_is_read(id_)) && carries_only_upwards(instr_.op) && !is_long_shift) {
      return step(instr_.op, operand(0).low(), operand(1).low())
          .joined(is_small ? Value::constant32(0) : Value::undefined(1));
    }
    switch (instr_.op) {
      case Op::Add: return add();
      case Op::Sub: return subtract();
      case Op::Mul: return multiply(Value::constant64(0), instr_);
      case Op::Shl:
      case Op::LShr:
      case Op::AShr: return shift();
      default: {
        const Value low = step(instr_.op, operand(0).low(), operand(1).low());
        return low.joined(step(instr_.op, operand(0).high(), operand(1).high()));
      }
    }
  }

 private:
  Value operand(u32 index) const { return s_.value(instr_.operands[index]); }
  Value step(Op op, const Value& a, const Value& b) { return dword_op(s_, op, uniform_, a, b); }

  // The low half of a value that is that half, extended.
  std::optional<Value> narrow(ValueId id, bool is_signed) const {
    const Value value = s_.value(id);
    if (!is_signed) return value.high().is_zero() ? std::optional(value.low()) : std::nullopt;
    const std::optional<u64> bits = value.constant();
    const bool is_short = bits ? sign_extend(*bits, 32) == static_cast<i64>(*bits) : s_.match(id, Op::SExt) != nullptr;
    return is_short || s_.fits(id, 31) ? std::optional(value.low()) : std::nullopt;
  }

  std::optional<Product> as_product(const ir::Instr& term) const {
    for (const bool is_signed : {false, true}) {
      const std::optional<Value> a = narrow(term.operands[0], is_signed);
      if (!a) continue;
      if (term.op == Op::Mul) {
        if (const std::optional<Value> b = narrow(term.operands[1], is_signed)) return Product{*a, *b, is_signed};
      } else if (const std::optional<u64> count = s_.function.constant_bits(term.operands[1]); count && *count < 31) {
        return Product{*a, Value::constant32(1U << *count), is_signed};
      }
    }
    return std::nullopt;
  }

  Value multiply_add(const Product& product, const Value& addend) {
    return s_.emit.valu(product.is_signed ? "v_mad_i64_i32"_op : "v_mad_u64_u32"_op, {product.a, product.b, addend});
  }

  // One instruction for `term + other`, which takes the place of the add even if the term has other users.
  std::optional<Value> add_scaled(ValueId term, const Value& other) {
    const ir::Instr& instr = s_.function[term];
    if (s_.is_uniform(term)) return std::nullopt;
    const bool is_own = s_.match_foldable(term, instr.op) != nullptr;
    if (instr.op == Op::Shl || instr.op == Op::Mul) {
      const std::optional<Product> product = as_product(instr);
      const bool is_cheap = product && s_.emit.is_inline(product->b, "v_mad_u64_u32"_op->src[1]);
      if (product && (is_cheap || is_own)) return multiply_add(*product, other);
      if (instr.op == Op::Mul && is_own) return multiply(other, instr);
    }
    if (instr.op == Op::Shl && s_.function.constant_bits(instr.operands[1]).value_or(64) <= kLargestAddShift) {
      return s_.emit.valu("v_lshl_add_u64"_op, {s_.value(instr.operands[0]), s_.value(instr.operands[1]), other});
    }
    return std::nullopt;
  }

  Value add() {
    if (uniform_) return add64(s_, true, operand(0), operand(1));
    for (const u32 side : {1, 0}) {
      if (const std::optional<Value> sum = add_scaled(instr_.operands[side], operand(1 - side))) return *sum;
    }
    for (const u32 side : {1, 0}) {
      if (s_.is_uniform(instr_.operands[side])) continue;
      for (const bool is_signed : {false, true}) {
        const std::optional<Value> index = narrow(instr_.operands[side], is_signed);
        if (index) return multiply_add({*index, Value::constant32(1), is_signed}, operand(1 - side));
      }
    }
    return add64(s_, false, operand(0), operand(1));
  }

  Value subtract() {
    const Value a = operand(0);
    const Value b = operand(1);
    if (uniform_) {
      const Value low = s_.emit.salu("s_sub_u32"_op, {a.low(), b.low()});
      return low.joined(s_.emit.salu("s_subb_u32"_op, {a.high(), b.high()}));
    }
    const auto [low, borrow] = s_.emit.valu_with_flag("v_sub_co_u32"_op, {a.low(), b.low()});
    return low.joined(s_.emit.valu("v_subb_co_u32"_op, {a.high(), b.high(), borrow}));
  }

  // The addend must be zero on the scalar unit.
  Value multiply(const Value& addend, const ir::Instr& term) {
    const Value a = s_.value(term.operands[0]);
    const Value b = s_.value(term.operands[1]);
    const std::optional<Product> exact = as_product(term);
    const Product low = exact.value_or(Product{a.low(), b.low()});
    Value result;
    if (uniform_) {
      result = step(Op::Mul, low.a, low.b);
      result = result.joined(step(low.is_signed ? Op::MulHiS : Op::MulHiU, low.a, low.b));
    } else {
      result = multiply_add(low, addend);
    }
    if (exact) return result;

    const Value first = step(Op::Mul, a.low(), b.high());
    const Value second = step(Op::Mul, a.high(), b.low());
    if (!uniform_ && !first.is_zero() && !second.is_zero()) {
      return result.low().joined(s_.emit.valu("v_add3_u32"_op, {result.high(), first, second}));
    }
    return result.low().joined(step(Op::Add, step(Op::Add, result.high(), first), second));
  }

  Value shift() {
    const Value a = operand(0);
    const Value zero = Value::constant32(0);
    if (const std::optional<u64> constant = operand(1).constant()) {
      const u32 count = *constant % 64;
      const Value rest = Value::constant32(count % 32);
      if (count >= 32) {
        if (instr_.op == Op::Shl) return zero.joined(step(Op::Shl, a.low(), rest));
        const Value low = step(instr_.op, a.high(), rest);
        return low.joined(instr_.op == Op::LShr ? zero : step(Op::AShr, a.high(), Value::constant32(31)));
      }
      if (instr_.op != Op::Shl && a.high().is_zero()) return step(Op::LShr, a.low(), rest).joined(zero);
      if (instr_.op == Op::AShr && a.low().is_zero() && count > 0) {
        const Value low = step(Op::Shl, a.high(), Value::constant32(32 - count));
        return low.joined(step(Op::AShr, a.high(), rest));
      }
      if (instr_.op == Op::Shl && !uniform_ && count <= 6) {
        if (const std::optional<Product> product = as_product(instr_))
          return multiply_add(*product, Value::constant64(0));
      }
    }
    const auto pick = [&](isa::Opcode left, isa::Opcode logical, isa::Opcode arithmetic) {
      return instr_.op == Op::Shl ? left : instr_.op == Op::LShr ? logical : arithmetic;
    };
    if (uniform_) return s_.emit.salu(pick("s_lshl_b64"_op, "s_lshr_b64"_op, "s_ashr_i64"_op), {a, operand(1)});
    return s_.emit.valu(pick("v_lshlrev_b64"_op, "v_lshrrev_b64"_op, "v_ashrrev_i64"_op), {operand(1), a});
  }

  Selection& s_;
  const ValueId id_;
  const ir::Instr& instr_;
  const bool uniform_;
};

}  // namespace

Value add64(Selection& s, bool uniform, const Value& a, const Value& b) {
  if (a.low().is_zero() || b.low().is_zero()) {
    return (a.low().is_zero() ? b : a).low().joined(dword_op(s, Op::Add, uniform, a.high(), b.high()));
  }
  if (!uniform) return s.emit.valu("v_lshl_add_u64"_op, {a, Value::constant32(0), b});
  const Value low = s.emit.salu("s_add_u32"_op, {a.low(), b.low()});
  return low.joined(s.emit.salu("s_addc_u32"_op, {a.high(), b.high()}));
}

// Users come later in the layout, except for phis, which are taken to read everything.
IdVector<ValueId, bool> find_high_half_reads(const ir::Function& function) {
  IdVector<ValueId, bool> is_read(function.value_count());
  const auto reads_operands = [&](ValueId id) {
    for (const ValueId operand : function[id].operands) is_read[operand] = true;
  };
  for (const ir::BlockId block : function.layout) std::ranges::for_each(function.phis(block), reads_operands);
  for (const ir::BlockId block : std::views::reverse(function.layout)) {
    for (const ValueId id : std::views::reverse(function[block].instrs)) {
      const Op op = function[id].op;
      if (op != Op::Trunc && (is_read[id] || !carries_only_upwards(op))) reads_operands(id);
    }
  }
  return is_read;
}

Value select_wide_integer(Selection& s, ValueId id) { return WideSelector(s, id).select(); }

}  // namespace lanewise::codegen::isel
