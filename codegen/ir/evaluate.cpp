#include "codegen/ir/evaluate.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <bit>
#include <cmath>

#include "codegen/ir/names.h"
#include "isa/error.h"
#include "isa/semantics.h"

namespace lanewise::codegen::ir {
namespace {

using llvm::APFloat;

u64 funnel_shift_right(u64 high, u64 low, u64 count) { return (high << 32 | low) >> count % 32; }

u64 evaluate_integer(Op op, u32 bits, u64 a, u64 b) {
  const i64 sa = sign_extend(a, bits);
  const i64 sb = sign_extend(b, bits);
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::MulHiU: return static_cast<__uint128_t>(a) * b >> bits;
    case Op::MulHiS: return static_cast<__int128_t>(sa) * sb >> bits;
    case Op::MulU24: return (a & low_bits(24)) * (b & low_bits(24));
    case Op::MulS24: return sign_extend(a, 24) * sign_extend(b, 24);
    case Op::UDiv: return b == 0 ? ~u64{0} : a / b;
    case Op::URem: return b == 0 ? a : a % b;
    case Op::SDiv: return b == 0 ? ~u64{0} : sb == -1 ? -a : sa / sb;
    case Op::SRem: return b == 0 ? a : sb == -1 ? 0 : sa % sb;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << b % bits;
    case Op::LShr: return a >> b % bits;
    case Op::AShr: return sa >> b % bits;
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    case Op::SMin: return std::min(sa, sb);
    case Op::SMax: return std::max(sa, sb);
    case Op::PopCount: return std::popcount(a);
    case Op::BitReverse: return __builtin_bitreverse32(a);
    case Op::FindHighBit: return a == 0 ? ~u64{0} : std::countl_zero(static_cast<u32>(a));
    case Op::FindLowBit: return a == 0 ? ~u64{0} : std::countr_zero(a);
    case Op::SExt: return sa;
    case Op::Trunc:
    case Op::ZExt:
    case Op::Bitcast: return a;
    default: internal_error("{} is not integer arithmetic", op_name(op));
  }
}

// MODE as one instruction sees it.
u32 mode_for(const Function& function, const Instr& instr, u32 mode) {
  constexpr u32 kRoundingFields = isa::kModeRoundF32 | isa::kModeRoundF64;
  if (instr.has(KeepDenormals)) mode |= isa::kModeDenormF32 | isa::kModeDenormF64;
  if (instr.rounding == Rounding::Default) return function.dynamic_mode ? mode : mode & ~kRoundingFields;
  const u32 rounding = static_cast<u32>(instr.rounding) - static_cast<u32>(Rounding::NearestEven);
  return (mode & ~kRoundingFields) | rounding | rounding << 2;
}

class FloatUnit {
 public:
  FloatUnit(Type from, Type to, u32 mode) : from_(from), to_(to), mode_(mode) {}

  u64 evaluate(const Instr& instr, std::span<const u64> in) const {
    const u64 sign = u64{1} << (from_.bits() - 1);
    switch (instr.op) {
      case Op::FNeg: return in[0] ^ sign;
      case Op::FAbs: return in[0] & ~sign;
      case Op::FCmp: return (instr.imm & relation(input(in[0]), input(in[1]))) != 0;
      case Op::FpToU:
      case Op::FpToS: return to_integer(input(in[0]), instr.op == Op::FpToU);
      case Op::UToFp:
      case Op::SToFp: return output(from_integer(in[0], instr.op == Op::SToFp));
      default: return output(arithmetic(instr.op, in));
    }
  }

 private:
  static const llvm::fltSemantics& format(Type type) {
    return type == kF16 ? APFloat::IEEEhalf() : type == kF32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
  }

  static FloatRelation relation(const APFloat& a, const APFloat& b) {
    return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
  }

  u32 field(Type type, u32 shift) const { return mode_ >> (shift + (type == kF32 ? 0 : 2)) & 3; }

  llvm::RoundingMode rounding() const {
    constexpr std::array kModes = {APFloat::rmNearestTiesToEven, APFloat::rmTowardPositive, APFloat::rmTowardNegative,
                                   APFloat::rmTowardZero};
    return kModes[field(to_, 0)];
  }

  APFloat flushed(const APFloat& value, Type type, isa::Denormals kept) const {
    const bool flushes = value.isDenormal() && (field(type, 4) & static_cast<u32>(kept)) == 0;
    return flushes ? APFloat::getZero(format(type), value.isNegative()) : value;
  }

  APFloat input(u64 bits) const {
    return flushed({format(from_), llvm::APInt(from_.bits(), bits)}, from_, isa::Denormals::KeepInputs);
  }

  u64 output(const APFloat& value) const {
    const APFloat result = value.isNaN() ? APFloat::getQNaN(format(to_)) : value;
    return flushed(result, to_, isa::Denormals::KeepOutputs).bitcastToAPInt().getZExtValue();
  }

  u64 to_integer(const APFloat& value, bool is_unsigned) const {
    llvm::APSInt result(to_.bits(), is_unsigned);
    bool is_exact = false;
    value.convertToInteger(result, APFloat::rmTowardZero, &is_exact);  // Saturates, and gives 0 for NaN.
    return result.getZExtValue();
  }

  APFloat from_integer(u64 bits, bool is_signed) const {
    APFloat result(format(to_));
    result.convertFromAPInt(llvm::APInt(from_.bits(), bits), is_signed, rounding());
    return result;
  }

  APFloat converted(APFloat value) const {
    bool loses_info = false;
    value.convert(format(to_), rounding(), &loses_info);
    return value;
  }

  // Rounding twice is harmless here, as f64 has over twice the digits of the narrower types.
  APFloat square_root(const APFloat& value) const {
    isa::HostRounding host;
    host.set(static_cast<isa::Rounding>(field(to_, 0)));
    const volatile f64 root = std::sqrt(value.convertToDouble());
    return converted(APFloat(root));
  }

  APFloat arithmetic(Op op, std::span<const u64> in) const {
    APFloat a = input(in[0]);
    switch (op) {
      case Op::FAdd: a.add(input(in[1]), rounding()); return a;
      case Op::FSub: a.subtract(input(in[1]), rounding()); return a;
      case Op::FMul: a.multiply(input(in[1]), rounding()); return a;
      case Op::FDiv: a.divide(input(in[1]), rounding()); return a;
      case Op::Fma: a.fusedMultiplyAdd(input(in[1]), input(in[2]), rounding()); return a;
      case Op::FMin: return llvm::minnum(a, input(in[1]));
      case Op::FMax: return llvm::maxnum(a, input(in[1]));
      case Op::FSqrt: return square_root(a);
      default: return converted(a);
    }
  }

  Type from_;
  Type to_;
  u32 mode_;
};

}  // namespace

bool compare(IntPredicate predicate, u64 a, u64 b, u32 bits) {
  const bool less = predicate >= IntPredicate::SLt ? sign_extend(a, bits) < sign_extend(b, bits) : a < b;
  switch (predicate) {
    case IntPredicate::Eq: return a == b;
    case IntPredicate::ULt:
    case IntPredicate::SLt: return less;
    case IntPredicate::ULe:
    case IntPredicate::SLe: return less || a == b;
    default: return !compare(inverse(predicate), a, b, bits);
  }
}

IntPredicate inverse(IntPredicate predicate) {
  using enum IntPredicate;
  constexpr std::array kInverses = {Ne, Eq, UGe, UGt, ULe, ULt, SGe, SGt, SLe, SLt};
  return kInverses[static_cast<size_t>(predicate)];
}

IntPredicate swapped(IntPredicate predicate) {
  using enum IntPredicate;
  constexpr std::array kSwapped = {Eq, Ne, UGt, UGe, ULt, ULe, SGt, SGe, SLt, SLe};
  return kSwapped[static_cast<size_t>(predicate)];
}

u64 evaluate(const Function& function, const Instr& instr, std::span<const u64> operands, u32 mode) {
  const Type from = function[instr.operands[0]].type.element();
  const Type to = instr.type.element();
  const u64 mask = low_bits(to.bits());
  switch (instr.op) {
    case Op::Select: return operands[operands[0] != 0 ? 1 : 2];
    case Op::ICmp: return compare(static_cast<IntPredicate>(instr.imm), operands[0], operands[1], from.bits());
    case Op::FunnelShr: return funnel_shift_right(operands[0], operands[1], operands[2]) & mask;
    case Op::Bitcast: return operands[0];
    default:
      if (from.is_int() && to.is_int())
        return evaluate_integer(instr.op, from.bits(), operands[0], operands.back()) & mask;
      return FloatUnit(from, to, mode_for(function, instr, mode)).evaluate(instr, operands);
  }
}

u64 evaluate_machine(const Function& function, const Instr& instr, std::span<const u64> operands, u32 mode, u32 lane) {
  const isa::Opcode op = instr.opcode;
  if (!op->statement || op->action != isa::Action::Compute) bad_input("{} cannot be run on one lane", op->name);
  isa::Instruction machine = {.op = op, .modifiers = isa::default_modifiers(op)};
  if (op->has(isa::HasVop3)) machine.encoding = isa::Encoding::Vop3;
  machine.modifiers.neg = instr.imm / MachineNeg & 7;
  machine.modifiers.abs = instr.imm / MachineAbs & 7;
  machine.modifiers.clamp = (instr.imm & MachineClamp) != 0;

  isa::LaneInputs inputs = {.lane = static_cast<u8>(lane), .mode = mode_for(function, instr, mode)};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (i < inputs.src.size() && op->src[i]) {
      inputs.src[i] = operands[i];
    } else {
      inputs.dst = operands[i];
      inputs.flag = operands[i] != 0;
    }
  }
  const isa::LaneResult result = isa::evaluate(machine, inputs);
  return (instr.imm & MachineFlag) != 0 ? result.flag : result.value & low_bits(instr.type.bits());
}

}  // namespace lanewise::codegen::ir
