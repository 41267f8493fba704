#include "codegen/frontend/import/integer.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

#include "codegen/frontend/import/bit_string.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kI32;
using ir::kI64;

u32 held_bits(const Integer& a) { return a.low().bits() * a.limbs.size(); }
u32 spare_bits(const Integer& a) { return held_bits(a) - a.bits; }

Integer without_spare_bits(Integer a) {
  a.limbs.back() = a.limbs.back() & low_bits(a.low().bits() - spare_bits(a));
  return a;
}

// The same number in a width that fills its limbs.
Integer filled(Integer a, bool is_signed) {
  if (is_signed) a.limbs.back() = binary(Op::AShr, a.limbs.back() << spare_bits(a), spare_bits(a));
  return {a.limbs, held_bits(a)};
}

Values words_of(const Integer& a) { return BitString(a).split(ceil_div(a.bits, 32), 32, kI32); }

Values add_limbs(const Values& a, const Values& b, bool subtract) {
  Values result;
  Value carry = Operand(0).like(a[0]);
  for (size_t i = 0; i < a.size(); ++i) {
    const Value partial = subtract ? a[i] - b[i] : a[i] + b[i];
    result.push_back(subtract ? partial - carry : partial + carry);
    carry = resize(subtract ? (a[i] < b[i]) | (partial < carry) : (partial < a[i]) | (result[i] < partial), kI64);
  }
  return result;
}

Values multiply_limbs(const Values& a, const Values& b) {
  const Values zero(a.size(), Operand(0).like(a[0]));
  Values total = zero;
  for (size_t i = 0; i < a.size(); ++i) {
    Values lows = zero;
    Values highs = zero;
    for (size_t j = 0; i + j < a.size(); ++j) {
      lows[i + j] = a[i] * b[j];
      if (i + j + 1 < a.size()) highs[i + j + 1] = binary(Op::MulHiU, a[i], b[j]);
    }
    total = add_limbs(add_limbs(total, lows, false), highs, false);
  }
  return total;
}

// By bits within a limb, then by whole limbs.
Values shift_limbs(Op op, Values a, Value count) {
  const bool left = op == Op::Shl;
  const Value fill = op == Op::AShr ? sign_mask(a.back()) : Operand(0).like(a[0]);
  if (left) std::ranges::reverse(a);
  const Value within = count & 63;
  const Value rest = ~count & 63;  // One less than 64 - within, which would not be a valid count.
  a.push_back(fill);
  for (size_t i = 0; i + 1 < a.size(); ++i) {
    a[i] = left ? a[i] << within | a[i + 1] >> 1 >> rest : a[i] >> within | a[i + 1] << 1 << rest;
  }
  a.pop_back();
  for (size_t step = 1; step < a.size(); step *= 2) {
    const Value moves = (count & 64 * step) != 0;
    for (size_t i = 0; i < a.size(); ++i) a[i] = select(moves, i + step < a.size() ? a[i + step] : fill, a[i]);
  }
  if (left) std::ranges::reverse(a);
  return a;
}

Value remainder_of(const Integer& a, u32 divisor) {
  Value rest = a.low().emitter->number(kI32, 0);
  const Values words = words_of(a);
  for (const Value word : llvm::reverse(words)) rest = low_half(binary(Op::URem, join(word, rest), divisor));
  return rest;
}

// The divisor is a power of two, or the negative of one.
Integer divide_by_shifting(Op op, const Integer& a, const Integer& b) {
  u32 shift = 0;
  while (b.limbs[shift / 64].constant() == 0) shift += 64;
  shift += std::countr_zero(*b.limbs[shift / 64].constant());
  const bool is_signed = op == Op::SDiv || op == Op::SRem;
  const Integer below = binary(Op::Add, binary(Op::Shl, a.number(1), a.number(shift)), a.number(-1));
  const Integer biased = is_signed ? select(is_negative(a), binary(Op::Add, a, below), a) : a;
  const Integer quotient = binary(is_signed ? Op::AShr : Op::LShr, biased, a.number(shift));
  if (op == Op::URem || op == Op::SRem) return binary(Op::Sub, a, binary(Op::Shl, quotient, a.number(shift)));
  return is_signed ? select(is_negative(b), binary(Op::Sub, a.number(0), quotient), quotient) : quotient;
}

Values binary_limbs(Op op, const Integer& a, const Integer& b) {
  switch (op) {
    case Op::Add:
    case Op::Sub: return add_limbs(a.limbs, b.limbs, op == Op::Sub);
    case Op::Mul: return multiply_limbs(a.limbs, b.limbs);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift_limbs(op, a.limbs, resize(b.low(), kI32));
    case Op::UMin: return select(compare(IntPredicate::ULt, a, b), a, b).limbs;
    case Op::UMax: return select(compare(IntPredicate::UGt, a, b), a, b).limbs;
    case Op::SMin: return select(compare(IntPredicate::SLt, a, b), a, b).limbs;
    case Op::SMax: return select(compare(IntPredicate::SGt, a, b), a, b).limbs;
    default: return divide_by_shifting(op, a, b).limbs;
  }
}

IntPredicate as_unsigned(IntPredicate predicate) {
  constexpr u8 kDistance = static_cast<u8>(IntPredicate::SLt) - static_cast<u8>(IntPredicate::ULt);
  return predicate < IntPredicate::SLt ? predicate : static_cast<IntPredicate>(static_cast<u8>(predicate) - kDistance);
}

}  // namespace

Integer Integer::number(i64 value) const {
  Values parts(limbs.size(), Operand(value < 0 ? -1 : 0).like(low()));
  parts[0] = Operand(value).like(low());
  return without_spare_bits({parts, bits});
}

Integer resize(const Integer& a, u32 bits, bool is_signed) {
  if (bits == a.bits) return a;
  Values limbs = filled(a, is_signed && bits > a.bits).limbs;
  limbs[0] = resize(limbs[0], limb_type(bits), is_signed);
  if (limb_count(bits) > limbs.size()) {
    limbs.resize(limb_count(bits), is_signed ? sign_mask(limbs.back()) : Operand(0).like(limbs[0]));
  }
  limbs.resize(limb_count(bits));
  return bits > a.bits && !is_signed ? Integer(limbs, bits) : without_spare_bits({limbs, bits});
}

Integer select(Value condition, const Integer& a, const Integer& b) {
  Integer result = a;
  for (size_t i = 0; i < a.limbs.size(); ++i) result.limbs[i] = select(condition, a.limbs[i], b.limbs[i]);
  return result;
}

Value compare(IntPredicate predicate, const Integer& a, const Integer& b) {
  const bool is_signed = predicate >= IntPredicate::SLt;
  if (a.bits == 1) {
    if (predicate == IntPredicate::Eq) return ~(a.low() ^ b.low());
    if (predicate == IntPredicate::Ne) return a.low() ^ b.low();
    return compare(predicate, resize(a, 32, is_signed), resize(b, 32, is_signed));
  }
  // The highest limb that differs decides, and only the top one has a sign.
  const Values x = filled(a, is_signed).limbs;
  const Values y = filled(b, is_signed).limbs;
  Value result;
  for (size_t i = 0; i < x.size(); ++i) {
    const Value here = compare(i + 1 == x.size() ? predicate : as_unsigned(predicate), x[i], y[i]);
    result = i == 0 ? here : select(x[i] == y[i], result, here);
  }
  return result;
}

Value is_negative(const Integer& a) { return compare(IntPredicate::SLt, a, a.number(0)); }

Integer binary(Op op, const Integer& a, const Integer& b, u16 flags) {
  if (op == Op::And || op == Op::Or || op == Op::Xor) {
    Integer result = a;
    for (size_t i = 0; i < a.limbs.size(); ++i) result.limbs[i] = binary(op, a.limbs[i], b.limbs[i], flags);
    return result;
  }
  const bool is_signed = op == Op::SDiv || op == Op::SRem || op == Op::AShr || op == Op::SMin || op == Op::SMax;
  if (a.bits == 1) return resize(binary(op, resize(a, 32, is_signed), resize(b, 32, is_signed)), 1);
  const Integer x = filled(a, is_signed);
  const Integer y = filled(b, is_signed && op != Op::AShr);
  if (a.limbs.size() > 1) return without_spare_bits({binary_limbs(op, x, y), a.bits});
  return without_spare_bits({{binary(op, x.low(), y.low(), spare_bits(a) == 0 ? flags : 0)}, a.bits});
}

Integer count_ones(const Integer& a) {
  Value total = a.low().emitter->number(kI32, 0);
  for (const Value word : words_of(a)) total = unary(Op::PopCount, word) + total;
  return resize(Integer(total), a.bits);
}

// A word of zeros gives -1, which stays the largest when a multiple of 32 is merged in.
Integer count_zeros(const Integer& a, bool leading, bool zero_may_give_anything) {
  Values words = words_of(a);
  if (leading) std::ranges::reverse(words);
  Value count;
  for (size_t i = 0; i < words.size(); ++i) {
    const Value here = unary(leading ? Op::FindHighBit : Op::FindLowBit, words[i]) | 32 * i;
    count = i == 0 ? here : binary(Op::UMin, count, here);
  }
  const u32 padding = leading ? 32 * words.size() - a.bits : 0;
  if (!zero_may_give_anything) count = binary(Op::UMin, count, a.bits + padding);
  return resize(Integer(count - padding), a.bits);
}

Integer reverse_bits(const Integer& a) {
  BitString string;
  const Values words = words_of(a);
  for (const Value word : llvm::reverse(words)) string.append(unary(Op::BitReverse, word));
  return string.integer(32 * words.size() - a.bits, a.bits);
}

Integer reverse_bytes(const Integer& a) {
  BitString string;
  const Values words = words_of(a);
  for (const Value word : llvm::reverse(words)) {
    string.append(machine("v_perm_b32", kI32, {Operand(0).like(word), word, Operand(0x00010203).like(word)}));
  }
  return string.integer(32 * words.size() - a.bits, a.bits);
}

Integer funnel_shift(const Integer& high, const Integer& low, const Integer& count, bool left) {
  const u32 bits = high.bits;
  Value amount = resize(count, 32).low();
  if (bits == 32) {
    const auto funnel = [](Value a, Value b, Value by) { return a.emitter->make(Op::FunnelShr, kI32, {a, b, by}); };
    if (!left) return Integer(funnel(high.low(), low.low(), amount));
    if (const auto known = amount.constant()) {
      return *known % 32 == 0 ? high : Integer(funnel(high.low(), low.low(), -amount & 31));
    }
    return Integer(funnel(high.low() >> 1, funnel(high.low(), low.low(), Operand(1).like(amount)), ~amount));
  }
  amount = std::has_single_bit(bits) ? amount & (bits - 1) : remainder_of(count, bits);
  // The other part moves by the width less `amount`, in two steps since that may be the whole width.
  const auto shift = [](Op op, const Integer& x, Value by) { return binary(op, x, resize(Integer(by), x.bits)); };
  const auto shift_rest = [&](Op op, const Integer& x) {
    const Value rest = Operand(bits - 1).like(amount) - amount;
    if (rest.constant() && amount.constant() != 0) return shift(op, x, rest + 1);
    return shift(op, binary(op, x, x.number(1)), rest);
  };
  if (left) return binary(Op::Or, shift(Op::Shl, high, amount), shift_rest(Op::LShr, low), ir::Disjoint);
  return binary(Op::Or, shift(Op::LShr, low, amount), shift_rest(Op::Shl, high), ir::Disjoint);
}

std::pair<Integer, Value> with_overflow(Op op, const Integer& a, const Integer& b, bool is_signed) {
  const Integer result = binary(op, a, b);
  if (op == Op::Mul) {
    const Integer exact = binary(op, resize(a, 2 * a.bits, is_signed), resize(b, 2 * a.bits, is_signed));
    return {result, compare(IntPredicate::Ne, exact, resize(result, exact.bits, is_signed))};
  }
  if (!is_signed) return {result, compare(op == Op::Add ? IntPredicate::ULt : IntPredicate::UGt, result, a)};
  return {result, compare(op == Op::Add ? IntPredicate::SLt : IntPredicate::SGt, result, a) ^ is_negative(b)};
}

Integer saturating(Op op, const Integer& a, const Integer& b, bool is_signed) {
  if (!is_signed) {
    if (op == Op::Sub) return binary(Op::Sub, binary(Op::UMax, a, b), b);
    return binary(Op::Add, binary(Op::UMin, a, binary(Op::Xor, b, b.number(-1))), b);
  }
  const auto [result, overflowed] = with_overflow(op, a, b, true);
  const Integer highest = binary(Op::LShr, a.number(-1), a.number(1));
  return select(overflowed, binary(Op::Xor, highest, binary(Op::AShr, a, a.number(a.bits - 1))), result);
}

}  // namespace lanewise::codegen::frontend
