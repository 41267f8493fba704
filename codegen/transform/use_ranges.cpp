// Picks cheaper operations where the operands' ranges allow: 24-bit multiplies, unsigned forms of signed operations,
// and no operation at all for a mask, minimum or maximum that changes nothing. Flags sums that cannot wrap, so that
// instruction selection can split them into a 32-bit offset and an immediate.
#include "codegen/analysis/ranges.h"
#include "codegen/analysis/uniformity.h"
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

using analysis::Range;

bool fits_signed(const Range& range, u32 bits) {
  return sign_extend(range.signed_min, bits) == range.signed_min &&
         sign_extend(range.signed_max, bits) == range.signed_max;
}

// The operand that is always the result, if there is one.
ValueId unchanged_operand(const Instr& instr, const Range& a, const Range& b) {
  const auto pick = [&](bool first, bool second) {
    return first ? instr.operands[0] : second ? instr.operands[1] : ValueId();
  };
  switch (instr.op) {
    case Op::And: return pick(b.constant() && (a.possible_ones & ~*b.constant()) == 0, false);
    case Op::UMin: return pick(a.unsigned_max <= b.unsigned_min, b.unsigned_max <= a.unsigned_min);
    case Op::UMax: return pick(a.unsigned_min >= b.unsigned_max, b.unsigned_min >= a.unsigned_max);
    case Op::SMin: return pick(a.signed_max <= b.signed_min, b.signed_max <= a.signed_min);
    case Op::SMax: return pick(a.signed_min >= b.signed_max, b.signed_min >= a.signed_max);
    default: return {};
  }
}

bool cannot_wrap(const Instr& instr, const Range& a, const Range& b) {
  const u32 bits = instr.type.bits();
  const __uint128_t wide = a.unsigned_max;
  switch (instr.op) {
    case Op::Add: return wide + b.unsigned_max <= low_bits(bits);
    case Op::Sub: return a.unsigned_min >= b.unsigned_max;
    case Op::Mul: return wide * b.unsigned_max <= low_bits(bits);
    case Op::Shl: return b.unsigned_max < bits && wide << b.unsigned_max <= low_bits(bits);
    default: return false;
  }
}

// The scalar unit has no 24-bit multiply, and a full one is as fast there.
Op cheaper_op(const Instr& instr, const Range& a, const Range& b, bool is_divergent) {
  if (instr.op == Op::SExt && a.signed_min >= 0) return Op::ZExt;
  if (instr.op == Op::AShr && a.signed_min >= 0) return Op::LShr;
  if (instr.op != Op::Mul || instr.type != ir::kI32 || !is_divergent) return instr.op;
  if (std::max(a.unsigned_max, b.unsigned_max) <= low_bits(24)) return Op::MulU24;
  return fits_signed(a, 24) && fits_signed(b, 24) ? Op::MulS24 : Op::Mul;
}

}  // namespace

u32 use_ranges(Function& function) {
  function.is_structured = false;
  const analysis::ControlFlow flow(function);
  const analysis::Ranges ranges(function, flow);
  const analysis::Uniformity uniformity(function, flow);
  Replacements replacements(function);
  u32 count = 0;
  for (const BlockId block : flow.cfg.reverse_post_order()) {
    for (const ValueId id : function[block].instrs) {
      Instr& instr = function[id];
      if ((instr.op < Op::Add || instr.op > Op::SMax) && instr.op != Op::SExt) continue;
      const Range a = ranges.of_operand(id, 0);
      const Range b = instr.op == Op::SExt ? a : ranges.of_operand(id, 1);
      if (const ValueId same = unchanged_operand(instr, a, b)) replacements.replace(id, same);

      const std::pair before(instr.op, instr.flags);
      if (cannot_wrap(instr, a, b)) instr.flags |= ir::NoUnsignedWrap;
      if (instr.op == Op::Or && !instr.type.is_bool() && (a.possible_ones & b.possible_ones) == 0)
        instr.flags |= ir::Disjoint;
      instr.op = cheaper_op(instr, a, b, uniformity.is_divergent(id));
      count += before != std::pair(instr.op, instr.flags);
    }
  }
  replacements.apply();
  return count + replacements.count();
}

}  // namespace lanewise::codegen::transform
