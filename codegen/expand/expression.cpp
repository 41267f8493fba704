#include "codegen/expand/expression.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "isa/half.h"

namespace lanewise::codegen::expression {
namespace {

u64 float_bits(f64 number, u32 bits) {
  if (bits == 16) return isa::double_to_half(number);
  return bits == 32 ? std::bit_cast<u32>(static_cast<f32>(number)) : std::bit_cast<u64>(number);
}

bool is_shift(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

bool may_round(const ir::Instr& instr) {
  switch (instr.op) {
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::Fma:
    case Op::FDiv:
    case Op::FSqrt:
    case Op::FpTrunc:
    case Op::UToFp:
    case Op::SToFp: return true;
    case Op::Machine: return instr.opcode->rounds;
    default: return false;
  }
}

bool computes_the_same(const ir::Instr& a, const ir::Instr& b) {
  return a.op == b.op && a.type == b.type && a.operands == b.operands && a.imm == b.imm && a.flags == b.flags &&
         a.rounding == b.rounding && a.opcode == b.opcode;
}

std::optional<u64> fold_constants(Op op, u64 a, u64 b, u32 bits) {
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << b % bits;
    case Op::LShr: return a >> b % bits;
    case Op::AShr: return sign_extend(a, bits) >> b % bits;
    default: return std::nullopt;
  }
}

// The result of `a op b` where it needs no instruction, or else nothing.
Value fold_identity(Op op, Value a, Value b) {
  const std::optional<u64> known = b.constant();
  if (!known) return {};
  if (op == Op::Mul || op == Op::And) {
    if (known == 0) return b;
    return known == (op == Op::Mul ? 1 : low_bits(a.bits())) ? a : Value();
  }
  const bool zero_is_neutral = is_shift(op) || op == Op::Add || op == Op::Sub || op == Op::Or || op == Op::Xor;
  return zero_is_neutral && known == 0 ? a : Value();
}

bool holds(IntPredicate predicate, u64 a, u64 b, u32 bits) {
  const u64 bias = predicate >= IntPredicate::SLt ? u64{1} << (bits - 1) : 0;
  a ^= bias;
  b ^= bias;
  switch (predicate) {
    case IntPredicate::Eq: return a == b;
    case IntPredicate::Ne: return a != b;
    case IntPredicate::ULt:
    case IntPredicate::SLt: return a < b;
    case IntPredicate::ULe:
    case IntPredicate::SLe: return a <= b;
    case IntPredicate::UGt:
    case IntPredicate::SGt: return a > b;
    default: return a >= b;
  }
}

Value relate(IntPredicate predicate, u32 relations, Value a, Operand b) {
  return a.type().is_float() ? compare_floats(relations, a, b) : compare(predicate, a, b);
}

Value operand_of(Value value, u32 index) { return value.emitter->value(value.instr().operands[index]); }

// LLVM spells the extension of a low word with masks and shifts, which would hide that it is only 32 bits.
Value fold_extension(Op op, Value a, Value b) {
  if (a.type() != ir::kI64 || !b.constant()) return {};
  const u64 known = *b.constant();
  if (op == Op::And && known == low_bits(32)) return resize(resize(a, ir::kI32), ir::kI64);
  if (op != Op::AShr || known > 32 || a.instr().op != Op::Shl || operand_of(a, 1).constant() != 32) return {};
  return binary(Op::Shl, resize(resize(operand_of(a, 0), ir::kI32), ir::kI64, true), 32 - known, ir::NoSignedWrap);
}

// The vector of which these are all the elements, in order, or else nothing.
Value whole_vector(std::span<const Value> elements) {
  for (u32 i = 0; i < elements.size(); ++i) {
    const ir::Instr& instr = elements[i].instr();
    if (instr.op != Op::Extract || instr.imm != i || instr.operands[0] != elements[0].instr().operands[0]) return {};
  }
  const Value vector = operand_of(elements[0], 0);
  return vector.type().elements == elements.size() ? vector : Value();
}

Value half_of(Value a, u32 index) {
  if (const auto known = a.constant()) return a.emitter->number(ir::kI32, *known >> 32 * index);
  if (a.instr().op == Op::ZExt) return index == 0 ? resize(operand_of(a, 0), ir::kI32) : a.emitter->number(ir::kI32, 0);
  return extract(bitcast(a, ir::kI32.vector(2)), index);
}

}  // namespace

const ir::Instr& Value::instr() const { return emitter->function()[id]; }
std::optional<u64> Value::constant() const { return emitter->function().constant_bits(id); }

Value Operand::as(Emitter& emitter, Type type) const {
  if (value_) return emitter.value(value_.id);
  return emitter.value(emitter.constant(type, type.is_float() ? float_bits(real_, type.bits()) : integer_));
}

Value Emitter::make(ir::Instr instr, std::span<const Value> operands) {
  for (const Value& operand : operands) instr.operands.push_back(operand.id);
  if (may_round(instr)) {
    instr.rounding = rounding;
    if (keep_denormals) instr.flags |= ir::KeepDenormals;
  }
  if (!instr.is_pure() || (may_round(instr) && function().dynamic_mode)) return value(emit(std::move(instr)));

  if (std::exchange(made_in_, block()) != block()) made_ = {};
  size_t hash = static_cast<size_t>(instr.op) + instr.imm * 131;
  for (const ir::ValueId operand : instr.operands) hash = hash * 1'000'003 + operand.index;
  for (auto [next, end] = made_.equal_range(hash); next != end; ++next) {
    if (computes_the_same(function()[next->second], instr)) return value(next->second);
  }
  return value(made_.emplace(hash, emit(std::move(instr)))->second);
}

RoundingScope::RoundingScope(Emitter& emitter, ir::Rounding rounding) : emitter_(emitter), saved_(emitter.rounding) {
  const bool is_default = rounding == ir::Rounding::NearestEven && !emitter.function().dynamic_mode;
  emitter.rounding = is_default ? ir::Rounding::Default : rounding;
}

Value binary(Op op, Value a, Operand operand, u16 flags) {
  Emitter& emitter = *a.emitter;
  Value b = operand.as(emitter, is_shift(op) ? ir::kI32 : a.type());
  if (is_shift(op)) b = resize(b, ir::kI32);
  if (a.constant() && b.constant()) {
    if (const auto bits = fold_constants(op, *a.constant(), *b.constant(), a.bits())) {
      return emitter.number(a.type(), *bits);
    }
  }
  const bool commutes = op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor;
  if (commutes && a.constant() && (flags & ir::PointerAdd) == 0) std::swap(a, b);
  if (const Value same = fold_identity(op, a, b)) return same;
  if (const Value extended = fold_extension(op, a, b)) return extended;
  if (op == Op::Mul && std::has_single_bit(b.constant().value_or(0))) {
    const u32 count = std::countr_zero(*b.constant());
    return binary(Op::Shl, a, count, count + 1 < a.bits() ? flags : 0);
  }
  return emitter.make(op, a.type(), {a, b}, 0, flags);
}

Value unary(Op op, Value a) { return a.emitter->make(op, a.type(), {a}); }

Value operator+(Value a, Operand b) { return binary(a.type().is_float() ? Op::FAdd : Op::Add, a, b); }
Value operator-(Value a, Operand b) { return binary(a.type().is_float() ? Op::FSub : Op::Sub, a, b); }
Value operator*(Value a, Operand b) { return binary(a.type().is_float() ? Op::FMul : Op::Mul, a, b); }
Value operator&(Value a, Operand b) { return binary(Op::And, a, b); }
Value operator|(Value a, Operand b) { return binary(Op::Or, a, b); }
Value operator^(Value a, Operand b) { return binary(Op::Xor, a, b); }
Value operator~(Value a) { return a ^ -1; }
Value operator<<(Value a, Operand count) { return binary(Op::Shl, a, count); }
Value operator>>(Value a, Operand count) { return binary(Op::LShr, a, count); }
Value sign_mask(Value a) { return binary(Op::AShr, a, a.bits() - 1); }

Value operator-(Value a) {
  if (!a.type().is_float()) return Operand(0).like(a) - a;
  if (a.constant()) return bitcast(as_integer(a) ^ u64{1} << (a.bits() - 1), a.type());
  return a.instr().op == Op::FNeg ? operand_of(a, 0) : unary(Op::FNeg, a);
}

Value operator==(Value a, Operand b) { return relate(IntPredicate::Eq, ir::Equal, a, b); }
Value operator!=(Value a, Operand b) { return relate(IntPredicate::Ne, ir::Less | ir::Greater, a, b); }
Value operator<(Value a, Operand b) { return relate(IntPredicate::ULt, ir::Less, a, b); }
Value operator<=(Value a, Operand b) { return relate(IntPredicate::ULe, ir::Less | ir::Equal, a, b); }
Value operator>(Value a, Operand b) { return relate(IntPredicate::UGt, ir::Greater, a, b); }
Value operator>=(Value a, Operand b) { return relate(IntPredicate::UGe, ir::Greater | ir::Equal, a, b); }

Value compare(IntPredicate predicate, Value a, Operand operand) {
  const Value b = operand.like(a);
  if (a.constant() && b.constant()) {
    return a.emitter->number(ir::kBool, holds(predicate, *a.constant(), *b.constant(), a.bits()));
  }
  return a.emitter->make(Op::ICmp, ir::kBool, {a, b}, static_cast<u64>(predicate));
}

Value compare_floats(u32 relations, Value a, Operand b) {
  return a.emitter->make(Op::FCmp, ir::kBool, {a, b.like(a)}, relations);
}

Value select(Value condition, Value a, Operand operand) {
  const Value b = operand.like(a);
  if (condition.constant()) return condition.constant() == 1 ? a : b;
  if (a.id == b.id) return a;
  if (a.type().is_bool() && b.constant() == 0) return condition & a;
  if (a.type().is_bool() && a.constant() == 1) return condition | b;
  return a.emitter->make(Op::Select, a.type(), {condition, a, b});
}

Value fma(Value a, Operand b, Operand c) { return a.emitter->make(Op::Fma, a.type(), {a, b.like(a), c.like(a)}); }

Value convert(Op op, Value a, Type type, u16 flags) { return a.emitter->make(op, type, {a}, 0, flags); }

Value bitcast(Value a, Type type) {
  if (a.instr().op == Op::Bitcast) a = operand_of(a, 0);
  if (a.type() == type) return a;
  if (a.instr().op == Op::Undef) return a.emitter->undef(type);
  if (a.constant() && !type.is_vector()) return a.emitter->value(a.emitter->constant(type, *a.constant()));
  return convert(Op::Bitcast, a, type);
}

Value resize(Value a, Type type, bool is_signed) {
  if (a.type() == type) return a;
  const bool narrows = type.bits() < a.bits();
  if (type.is_float()) return convert(narrows ? Op::FpTrunc : Op::FpExt, a, type);
  if (const auto known = a.constant())
    return a.emitter->number(type, is_signed ? sign_extend(*known, a.bits()) : *known);
  const Op made_by = a.instr().op;
  if (made_by == Op::Trunc && !is_signed && type == ir::kI32 && operand_of(a, 0).type() == type) {
    return operand_of(a, 0) & low_bits(a.bits());
  }
  if (made_by == Op::ZExt || (made_by == Op::SExt && (narrows || is_signed))) {
    return resize(operand_of(a, 0), type, made_by == Op::SExt);
  }
  return convert(narrows ? Op::Trunc : is_signed ? Op::SExt : Op::ZExt, a, type);
}

Value build(std::span<const Value> elements) {
  if (elements.size() == 1) return elements[0];
  if (const Value whole = whole_vector(elements)) return whole;
  return elements[0].emitter->make({.op = Op::Build, .type = elements[0].type().vector(elements.size())}, elements);
}

Value extract(Value vector, u32 index) {
  if (!vector.type().is_vector()) return vector;
  if (vector.instr().op == Op::Build) return operand_of(vector, index);
  if (vector.instr().op == Op::Undef) return vector.emitter->undef(vector.type().element());
  return vector.emitter->make(Op::Extract, vector.type().element(), {vector}, index);
}

Values elements_of(Value vector) {
  Values elements;
  for (u32 i = 0; i < vector.type().elements; ++i) elements.push_back(extract(vector, i));
  return elements;
}

Value low_half(Value a) { return half_of(a, 0); }
Value high_half(Value a) { return half_of(a, 1); }

Value join(Value low, Value high) {
  if (high.constant() == 0) return resize(low, ir::kI64);
  if (low.constant() && high.constant()) return low.emitter->number(ir::kI64, *low.constant() | *high.constant() << 32);
  return bitcast(build(Values{low, high}), ir::kI64);
}

Value machine(std::string_view name, Type type, std::initializer_list<Value> operands, u64 bits) {
  return operands.begin()->emitter->make(
      {.op = Op::Machine, .type = type, .imm = bits, .opcode = isa::opcode_named(name)}, operands);
}

Value float_machine(std::string_view stem, std::initializer_list<Value> operands, u64 bits) {
  const Type type = operands.begin()->type();
  return machine(fmt::format("{}_f{}", stem, type.bits()), (bits & ir::MachineFlag) != 0 ? ir::kBool : type, operands,
                 bits);
}

Value ldexp(Value a, Operand exponent) {
  return float_machine("v_ldexp", {a, exponent.as(*a.emitter, a.bits() == 16 ? ir::kI16 : ir::kI32)});
}

Value exponent_of(Value a) {
  if (a.bits() == 16) return resize(machine("v_frexp_exp_i16_f16", ir::kI16, {a}), ir::kI32, true);
  return machine(fmt::format("v_frexp_exp_i32_f{}", a.bits()), ir::kI32, {a});
}

Value is_in_class(Value a, Operand mask) {
  const isa::Opcode opcode = isa::opcode_named(fmt::format("v_cmp_class_f{}", a.bits()));
  const Value bits = resize(mask.as(*a.emitter, ir::kI32), ir::int_type(opcode->src[1].bits));
  return machine(opcode->name, ir::kBool, {a, bits});
}

}  // namespace lanewise::codegen::expression
