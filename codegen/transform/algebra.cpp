#include "codegen/transform/algebra.h"

#include <algorithm>
#include <bit>

#include "codegen/ir/evaluate.h"

namespace lanewise::codegen::transform {
namespace {

using ir::IntPredicate;

class Algebra {
 public:
  Algebra(Function& function, ValueId id, const IdVector<ValueId, u32>& uses)
      : function_(function), id_(id), instr_(function[id]), uses_(uses) {}

  ValueId apply() {
    if (instr_.operands.empty() || instr_.op == Op::Phi) return {};
    if (const ValueId folded = fold_constants()) return folded;
    switch (instr_.op) {
      case Op::Add:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor: return associative();
      case Op::UMin:
      case Op::UMax:
      case Op::SMin:
      case Op::SMax: return operand(0) == operand(1) ? operand(0) : ValueId();
      case Op::Sub: return subtraction();
      case Op::Shl:
      case Op::LShr:
      case Op::AShr: return shift();
      case Op::ICmp: return comparison();
      case Op::Select: return selection();
      case Op::Trunc: return truncation();
      case Op::ZExt:
      case Op::SExt:
        return source().op == Op::ZExt || source().op == instr_.op ? become(source().op, {inner(0)}) : ValueId();
      case Op::Bitcast: return bitcast();
      case Op::Extract: return element_of(operand(0), instr_.imm * bits(), instr_.type);
      case Op::Build: return rebuilt_vector();
      case Op::FNeg: return source().op == Op::FNeg ? inner(0) : ValueId();
      case Op::FAbs:
        return source().op == Op::FNeg || source().op == Op::FAbs ? become(Op::FAbs, {inner(0)}) : ValueId();
      case Op::ReadFirstLane: return bits_of(operand(0)) || source().op == Op::ReadFirstLane ? operand(0) : ValueId();
      case Op::Branch:
        if (!is_negation(source())) return {};
        std::swap(instr_.blocks[0], instr_.blocks[1]);
        return become(Op::Branch, {inner(0)}, instr_.flags);
      default: return {};
    }
  }

 private:
  u32 bits() const { return instr_.type.bits(); }
  ValueId operand(size_t index) const { return instr_.operands[index]; }
  const Instr& source() const { return function_[operand(0)]; }
  ValueId inner(size_t index) const { return source().operands[index]; }
  ir::Type type_of(ValueId id) const { return function_[id].type; }
  std::optional<u64> bits_of(ValueId id) const { return function_.constant_bits(id); }
  ValueId constant(u64 value) { return function_.constant(instr_.type, value); }
  bool is_negation(const Instr& instr) const {
    return instr.op == Op::Xor && instr.type.is_bool() && bits_of(instr.operands[1]) == 1;
  }

  ValueId become(Op op, std::initializer_list<ValueId> operands, u16 flags = 0, u64 imm = 0) {
    instr_.op = op;
    instr_.operands = operands;
    instr_.flags = flags;
    instr_.imm = imm;
    return id_;
  }

  ValueId fold_constants() {
    const bool is_machine = instr_.op == Op::Machine && instr_.opcode->statement &&
                            instr_.opcode->action == isa::Action::Compute &&
                            !instr_.opcode->name.starts_with("v_mbcnt");
    if ((!is_arithmetic(instr_.op) && !is_machine) || instr_.type.is_vector() || !is_movable(function_, instr_))
      return {};
    llvm::SmallVector<u64, 4> values;
    for (const ValueId id : instr_.operands) {
      if (function_[id].op != Op::Const) return {};
      values.push_back(function_[id].imm);
    }
    return constant(is_machine ? evaluate_machine(function_, instr_, values, function_.mode, 0)
                               : evaluate(function_, instr_, values, function_.mode));
  }

  ValueId associative() {
    const Op op = instr_.op;
    if (bits_of(operand(0)) == 0 && op == Op::Add) return operand(1);
    if (bits_of(operand(0)) && !instr_.has(ir::PointerAdd)) return become(op, {operand(1), operand(0)}, instr_.flags);
    if (operand(0) == operand(1) && (op == Op::And || op == Op::Or)) return operand(0);
    if (operand(0) == operand(1) && op == Op::Xor) return constant(0);
    const std::optional<u64> right = bits_of(operand(1));
    if (!right) return {};

    const u64 ones = low_bits(bits());
    if (*right == (op == Op::And ? ones : op == Op::Mul ? 1 : 0)) return operand(0);
    if (op == Op::Or ? *right == ones : *right == 0) return operand(1);
    if (source().op == op && bits_of(inner(1))) {
      const u64 both = evaluate(function_, instr_, std::array{*bits_of(inner(1)), *right}, function_.mode);
      return become(op, {inner(0), constant(both)}, instr_.flags & source().flags & ~ir::NoSignedWrap);
    }
    if (op == Op::Mul && std::has_single_bit(*right)) {
      return become(Op::Shl, {operand(0), function_.constant(ir::kI32, std::countr_zero(*right))},
                    instr_.flags & ir::NoUnsignedWrap);
    }
    return is_negation(instr_) && uses_.has(operand(0)) && uses_[operand(0)] == 1 ? inverted_comparison() : ValueId();
  }

  ValueId inverted_comparison() {
    constexpr u64 kEveryRelation = ir::Less | ir::Equal | ir::Greater | ir::Unordered;
    const Instr& test = source();
    if ((test.op != Op::ICmp && test.op != Op::FCmp) || !is_movable(function_, test)) return {};
    const u64 imm = test.op == Op::FCmp ? test.imm ^ kEveryRelation
                                        : static_cast<u64>(inverse(static_cast<IntPredicate>(test.imm)));
    return become(test.op, {inner(0), inner(1)}, test.flags, imm);
  }

  ValueId subtraction() {
    if (operand(0) == operand(1)) return constant(0);
    const std::optional<u64> right = bits_of(operand(1));
    if (!right) return {};
    const bool negates_exactly = *right != u64{1} << (bits() - 1);
    return become(Op::Add, {operand(0), constant(-*right)}, negates_exactly ? instr_.flags & ir::NoSignedWrap : 0);
  }

  ValueId shift() {
    if (bits_of(operand(0)) == 0) return operand(0);
    const Instr& count = function_[operand(1)];
    if (count.op == Op::And && bits_of(count.operands[1]).value_or(0) % bits() == bits() - 1 && bits() >= 32) {
      return become(instr_.op, {operand(0), count.operands[0]}, instr_.flags);
    }
    if (count.op != Op::Const) return {};
    if (count.imm % bits() == 0) return operand(0);
    if (source().op != instr_.op || !bits_of(inner(1))) return {};
    const u64 total = count.imm % bits() + *bits_of(inner(1)) % bits();
    if (total >= bits() && instr_.op != Op::AShr) return constant(0);
    const ValueId new_count = function_.constant(ir::kI32, std::min<u64>(total, bits() - 1));
    return become(instr_.op, {inner(0), new_count}, instr_.flags & source().flags);
  }

  ValueId comparison() {
    const auto predicate = static_cast<IntPredicate>(instr_.imm);
    if (operand(0) == operand(1)) return constant(compare(predicate, 0, 0, 32));
    if (bits_of(operand(0))) return become(Op::ICmp, {operand(1), operand(0)}, 0, static_cast<u64>(swapped(predicate)));
    const std::optional<u64> right = bits_of(operand(1));
    if (!right || (source().op != Op::ZExt && source().op != Op::SExt) || !type_of(inner(0)).is_bool()) return {};
    const u32 width = source().type.bits();
    const bool if_true = compare(predicate, source().op == Op::ZExt ? 1 : low_bits(width), *right, width);
    if (if_true == compare(predicate, 0, *right, width)) return constant(if_true);
    return if_true ? inner(0) : become(Op::Xor, {inner(0), constant(1)});
  }

  ValueId selection() {
    if (const std::optional<u64> condition = bits_of(operand(0))) return operand(*condition != 0 ? 1 : 2);
    if (operand(1) == operand(2) || function_[operand(2)].op == Op::Undef) return operand(1);
    if (function_[operand(1)].op == Op::Undef) return operand(2);
    if (is_negation(source())) return become(Op::Select, {inner(0), operand(2), operand(1)}, instr_.flags);
    if (!instr_.type.is_bool()) return {};
    if (bits_of(operand(1)) == 1) return become(Op::Or, {operand(0), operand(2)});
    if (bits_of(operand(2)) == 0) return become(Op::And, {operand(0), operand(1)});
    return bits_of(operand(1)) && bits_of(operand(2)) ? become(Op::Xor, {operand(0), constant(1)}) : ValueId();
  }

  ValueId truncation() {
    if (const ValueId part = element_of(operand(0), 0, instr_.type)) return part;
    if (source().op == Op::LShr && bits_of(inner(1)).value_or(~u64{0}) < source().type.bits()) {
      return element_of(inner(0), *bits_of(inner(1)), instr_.type);
    }
    if (source().op != Op::ZExt && source().op != Op::SExt && source().op != Op::Trunc) return {};
    const u32 original = type_of(inner(0)).bits();
    return original == bits() ? inner(0) : become(original > bits() ? Op::Trunc : source().op, {inner(0)});
  }

  ValueId bitcast() {
    if (source().type == instr_.type) return operand(0);
    if (source().op == Op::Undef) return function_.undef(instr_.type);
    if (source().op == Op::Bitcast) return become(Op::Bitcast, {inner(0)});
    if (source().op != Op::Build || instr_.type.is_vector()) return {};
    u64 packed = 0;
    for (size_t i = 0; i < source().operands.size(); ++i) {
      if (!bits_of(inner(i))) return {};
      packed |= *bits_of(inner(i)) << i * source().type.element_bits;
    }
    return constant(packed);
  }

  // An existing value for the scalar that lies `offset` bits into `whole`.
  ValueId element_of(ValueId whole, u32 offset, ir::Type type) {
    const Instr& maker = function_[function_[whole].op == Op::Bitcast ? function_[whole].operands[0] : whole];
    if (offset + type.bits() > maker.type.bits()) return {};
    switch (maker.op) {
      case Op::Undef: return function_.undef(type);
      case Op::Const: return function_.constant(type, maker.imm >> offset);
      case Op::Build:
        return maker.type.element() == type && offset % type.bits() == 0 ? maker.operands[offset / type.bits()]
                                                                         : ValueId();
      case Op::ZExt:
        if (offset >= type_of(maker.operands[0]).bits()) return function_.constant(type, 0);
        [[fallthrough]];
      case Op::SExt: return offset == 0 && type_of(maker.operands[0]) == type ? maker.operands[0] : ValueId();
      default: return {};
    }
  }

  ValueId rebuilt_vector() const {
    for (size_t i = 0; i < instr_.operands.size(); ++i) {
      const Instr& element = function_[operand(i)];
      if (element.op != Op::Extract || element.imm != i || element.operands[0] != inner(0)) return {};
    }
    return type_of(inner(0)) == instr_.type ? inner(0) : ValueId();
  }

  Function& function_;
  ValueId id_;
  Instr& instr_;
  const IdVector<ValueId, u32>& uses_;
};

}  // namespace

ValueId apply_algebra(Function& function, ValueId id, const IdVector<ValueId, u32>& uses) {
  return Algebra(function, id, uses).apply();
}

}  // namespace lanewise::codegen::transform
