#include "codegen/analysis/intervals.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Operator.h>

#include <bit>

#include "codegen/ir/evaluate.h"

namespace lanewise::codegen::analysis {
namespace {

using ir::Op;
using llvm::APInt;
using llvm::ConstantRange;

ConstantRange to_llvm(const Interval& interval, u32 bits) {
  return ConstantRange::getNonEmpty(APInt(bits, interval.low), APInt(bits, (interval.high + 1) & low_bits(bits)));
}

Interval up_to(u64 high) { return {0, high, low_bits(std::bit_width(high))}; }

// Lets the bounds and the bits sharpen each other. An empty range belongs to code that never runs.
Interval from_llvm(const ConstantRange& range, u64 possible_ones = ~u64{0}) {
  const u64 all = low_bits(range.getBitWidth());
  possible_ones &= all;
  if (range.isEmptySet() || range.isFullSet()) return {0, possible_ones, possible_ones};
  const u64 low = range.getLower().getZExtValue();
  const u64 high = (range.getUpper().getZExtValue() - 1) & all;
  if (low == high) return exactly(low);
  if (low > high && possible_ones <= all / 2) return {0, possible_ones, possible_ones};
  if (low > high) return {low, high, possible_ones};
  return {low, std::max(low, std::min(high, possible_ones)), possible_ones & low_bits(std::bit_width(high))};
}

llvm::CmpInst::Predicate to_llvm(ir::IntPredicate predicate) {
  using P = llvm::CmpInst;
  constexpr std::array kPredicates = {P::ICMP_EQ,  P::ICMP_NE,  P::ICMP_ULT, P::ICMP_ULE, P::ICMP_UGT,
                                      P::ICMP_UGE, P::ICMP_SLT, P::ICMP_SLE, P::ICMP_SGT, P::ICMP_SGE};
  return kPredicates[static_cast<size_t>(predicate)];
}

u64 from_bit(u32 bit) { return ~low_bits(bit); }

Interval special(const ir::Function& function, ir::Special which, u32 bits) {
  if (which == ir::Special::LaneId) return up_to(63);
  if (which > ir::Special::ItemIdZ) return anything(bits);
  const ir::KernelInterface any_kernel;
  const ir::KernelInterface& kernel = function.kernel ? *function.kernel : any_kernel;
  const auto& required = kernel.required_group_size;
  return up_to(std::max(required ? (*required)[static_cast<size_t>(which)] : kernel.max_group_size, 1U) - 1);
}

Interval shift(Op op, const Interval& value, Interval count, u32 bits) {
  if (bounds(count, 32).unsigned_max >= bits) count = up_to(bits - 1);
  const ConstantRange a = to_llvm(value, bits);
  const ConstantRange b = to_llvm(count, bits);
  const bool is_fixed = count.low == count.high;
  if (op == Op::AShr) return from_llvm(a.ashr(b));
  if (op == Op::LShr) return from_llvm(a.lshr(b), is_fixed ? value.possible_ones >> count.low : ~u64{0});
  const u64 possible_ones = (is_fixed ? value.possible_ones : from_bit(std::countr_zero(value.possible_ones)))
                            << count.low;
  return from_llvm(is_fixed ? a.multiply(APInt::getOneBitSet(bits, count.low)) : a.shl(b), possible_ones);
}

Interval binary(const ir::Instr& instr, const Interval& x, const Interval& y, u32 bits) {
  const ConstantRange a = to_llvm(x, bits);
  const ConstantRange b = to_llvm(y, bits);
  const u64 either = x.possible_ones | y.possible_ones;
  const u64 sum_ones = from_bit(std::countr_zero(either));
  const u64 product_ones = from_bit(std::countr_zero(x.possible_ones) + std::countr_zero(y.possible_ones));
  const unsigned no_wrap = (instr.has(ir::NoUnsignedWrap) ? llvm::OverflowingBinaryOperator::NoUnsignedWrap : 0) |
                           (instr.has(ir::NoSignedWrap) ? llvm::OverflowingBinaryOperator::NoSignedWrap : 0);
  const bool may_divide_by_zero = b.contains(APInt(bits, 0));
  switch (instr.op) {
    case Op::Add: return from_llvm(a.addWithNoWrap(b, no_wrap), sum_ones);
    case Op::Sub: return from_llvm(a.subWithNoWrap(b, no_wrap), sum_ones);
    case Op::MulU24:
    case Op::MulS24: {
      const auto fits = [&](const ConstantRange& factor) {
        return (instr.op == Op::MulU24 ? factor.getActiveBits() : factor.getMinSignedBits()) <= 24;
      };
      return from_llvm(fits(a) && fits(b) ? a.multiply(b) : ConstantRange::getFull(bits), product_ones);
    }
    case Op::Mul: return from_llvm(a.multiply(b), product_ones);
    case Op::MulHiU:
      return up_to(static_cast<__uint128_t>(a.getUnsignedMax().getZExtValue()) * b.getUnsignedMax().getZExtValue() >>
                   bits);
    case Op::UDiv: return may_divide_by_zero ? anything(bits) : from_llvm(a.udiv(b));
    case Op::URem: return may_divide_by_zero ? anything(bits) : from_llvm(a.urem(b));
    case Op::And: return from_llvm(a.binaryAnd(b), x.possible_ones & y.possible_ones);
    case Op::Or: return from_llvm((x.possible_ones & y.possible_ones) == 0 ? a.add(b) : a.binaryOr(b), either);
    case Op::Xor: return from_llvm(a.binaryXor(b), either);
    case Op::UMin: return from_llvm(a.umin(b), either);
    case Op::UMax: return from_llvm(a.umax(b), either);
    case Op::SMin: return from_llvm(a.smin(b), either);
    case Op::SMax: return from_llvm(a.smax(b), either);
    default: return anything(bits);
  }
}

Interval compare(ir::IntPredicate predicate, const ConstantRange& a, const ConstantRange& b) {
  if (a.icmp(to_llvm(predicate), b)) return exactly(1);
  return a.icmp(to_llvm(inverse(predicate)), b) ? exactly(0) : anything(1);
}

}  // namespace

Range bounds(const Interval& interval, u32 bits) {
  const u64 all = low_bits(bits);
  const u64 low = interval.low;
  const u64 high = interval.high & all;
  Range range = {low, high, sign_extend(low, bits), sign_extend(high, bits), interval.possible_ones & all};
  if (low > high) std::tie(range.unsigned_min, range.unsigned_max) = std::pair(0, range.possible_ones);
  if (range.signed_min > range.signed_max)
    std::tie(range.signed_min, range.signed_max) = std::pair(~(all / 2), all / 2);
  return range;
}

Interval unite(const Interval& a, const Interval& b, u32 bits) {
  return a == b ? a : from_llvm(to_llvm(a, bits).unionWith(to_llvm(b, bits)), a.possible_ones | b.possible_ones);
}

bool includes(const Interval& outer, const Interval& inner, u32 bits) {
  const bool within_bounds = to_llvm(outer, bits).contains(to_llvm(inner, bits));
  const bool only_bits = outer.low == 0 && outer.high == outer.possible_ones;
  return (inner.possible_ones & ~outer.possible_ones) == 0 && (within_bounds || only_bits);
}

Interval widen(const Interval& old, const Interval& next, u32 bits) {
  const Range a = bounds(old, bits);
  const Range b = bounds(next, bits);
  const u64 largest = low_bits(bits - 1);
  const u64 low = b.signed_min >= a.signed_min ? a.signed_min : b.signed_min >= 0 ? 0 : ~largest;
  // A counter that is tested with `<` stops one short, and so can still be incremented.
  const u64 high = b.signed_max <= a.signed_max ? a.signed_max : std::max<i64>(b.signed_max, largest - 1);
  const u64 possible_ones = from_bit(std::countr_zero(a.possible_ones | b.possible_ones));
  return from_llvm(to_llvm({low & low_bits(bits), high & low_bits(bits)}, bits), possible_ones);
}

Interval assume(const Interval& a, ir::IntPredicate predicate, const Interval& b, u32 bits) {
  const ConstantRange allowed = ConstantRange::makeAllowedICmpRegion(to_llvm(predicate), to_llvm(b, bits));
  const ConstantRange left = to_llvm(a, bits).intersectWith(allowed);
  return left.isEmptySet() ? a : from_llvm(left, a.possible_ones);
}

Interval transfer(const ir::Function& function, const ir::Instr& instr, std::span<const Interval> operands) {
  const u32 bits = instr.type.bits();
  const u32 from = operands.empty() ? 0 : function[instr.operands[0]].type.bits();
  const auto source = [&](size_t index) { return to_llvm(operands[index], from); };
  switch (instr.op) {
    case Op::Special: return special(function, static_cast<ir::Special>(instr.imm), bits);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return shift(instr.op, operands[0], operands[1], bits);
    case Op::PopCount: return up_to(std::popcount(operands[0].possible_ones));
    case Op::FindHighBit:
    case Op::FindLowBit:
      return bounds(operands[0], bits).unsigned_min != 0 ? up_to(31) : Interval{low_bits(32), 31, low_bits(32)};
    case Op::ICmp: return compare(static_cast<ir::IntPredicate>(instr.imm), source(0), source(1));
    case Op::Trunc: return from_llvm(source(0).truncate(bits), operands[0].possible_ones);
    case Op::ZExt: return from_llvm(source(0).zeroExtend(bits), operands[0].possible_ones);
    case Op::SExt: return from_llvm(source(0).signExtend(bits), sign_extend(operands[0].possible_ones, from));
    case Op::ReadFirstLane: return operands[0];
    case Op::Select:
      if (operands[0].low == operands[0].high) return operands[operands[0].low != 0 ? 1 : 2];
      return unite(operands[1], operands[2], bits);
    default:
      const bool is_binary = instr.op >= Op::Add && instr.op <= Op::SMax && operands.size() == 2;
      return is_binary ? binary(instr, operands[0], operands[1], bits) : anything(bits);
  }
}

}  // namespace lanewise::codegen::analysis
