// Floating-point arithmetic and conversions, and instructions that the IR names itself.
#include "codegen/isel/selection.h"
#include "isa/constants.h"

namespace lanewise::codegen::isel {
namespace {

struct ByType {
  isa::Opcode f16 = nullptr;
  isa::Opcode f32 = nullptr;
  isa::Opcode f64 = nullptr;
  isa::Opcode f16_pair = nullptr;
  isa::Opcode f32_pair = nullptr;

  isa::Opcode operator()(ir::Type type) const {
    if (type.is_vector()) return type.element_bits == 16 ? f16_pair : f32_pair;
    return type.bits() == 16 ? f16 : type.bits() == 32 ? f32 : f64;
  }
};

Source negated(Source source, u32 element_bits) {
  const std::optional<u64> bits = source.value.constant();
  const bool is_plain = source.halves == Source::Halves::Both && source.value.dwords() == 1 && element_bits == 32;
  if (bits && is_plain && !source.neg && !source.abs) return Value::constant32(*bits ^ 1U << 31);
  source.neg = !source.neg;
  return source;
}

// A pair with one value twice needs no second register.
Source pair_source(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  if (instr.op == Op::FNeg) {
    Source source = pair_source(s, instr.operands[0]);
    source.neg = !source.neg;
    return source;
  }
  if (instr.op != Op::Build || instr.operands[0] != instr.operands[1]) return s.value(id);

  Source source = float_source(s, instr.operands[0]);
  if (source.abs) source = s.value(instr.operands[0]);
  source.halves = Source::Halves::LowTwice;
  if (instr.type.element_bits == 16) return source;
  const mir::Reg reg = source.value.pieces[0].reg();
  if (reg && s.emit.is_odd_lane(reg)) {
    source.halves = Source::Halves::HighTwice;
    source.value = Value::undefined(1).joined(source.value);
  } else {
    source.value = source.value.joined(Value::undefined(1));
  }
  return source;
}

class FloatSelector {
 public:
  // With `element`, only that one of a pair is computed.
  FloatSelector(Selection& s, ValueId id, std::optional<u32> element)
      : s_(s), instr_(s.function[id]), element_(element), type_(element ? instr_.type.element() : instr_.type) {}

  Value select() {
    switch (instr_.op) {
      case Op::FAdd:
      case Op::FSub: return add();
      case Op::FMul:
        return s_.emit.valu(
            ByType{"v_mul_f16"_op, "v_mul_f32"_op, "v_mul_f64"_op, "v_pk_mul_f16"_op, "v_pk_mul_f32"_op}(type_),
            {source(0), source(1)});
      case Op::Fma: return fma({source(0), source(1), source(2)});
      case Op::FMin: return extreme({"v_min_f16"_op, "v_min_f32"_op, "v_min_f64"_op}, "v_min3_f32"_op);
      case Op::FMax: return extreme({"v_max_f16"_op, "v_max_f32"_op, "v_max_f64"_op}, "v_max3_f32"_op);
      case Op::FNeg:
      case Op::FAbs: return change_sign();
      default: return convert();
    }
  }

 private:
  Source source_of(ValueId id) {
    Source source = float_source(s_, id);
    if (!element_) return source;
    const bool is_repeated = source.halves != Source::Halves::Both;
    source.value = source.value.dword(is_repeated ? source.halves == Source::Halves::HighTwice : *element_);
    source.halves = Source::Halves::Both;
    return source;
  }
  Source source(u32 index) { return source_of(instr_.operands[index]); }

  // A product with several users is fused into each, as that adds no instruction.
  const ir::Instr* contractible_product(ValueId id) const {
    const ir::Instr* product = s_.match(id, Op::FMul);
    const bool may_fuse = product != nullptr && instr_.has(ir::Contract) && product->has(ir::Contract) &&
                          product->parent == instr_.parent && product->rounding == instr_.rounding;
    return may_fuse ? product : nullptr;
  }

  Value add() {
    const bool subtracts = instr_.op == Op::FSub;
    const auto signed_if = [&](bool negate, Source source) {
      return negate ? negated(std::move(source), type_.is_vector() ? 0 : type_.bits()) : source;
    };
    const u32 less_used = s_.users(instr_.operands[1]).size() < s_.users(instr_.operands[0]).size() ? 1 : 0;
    for (const u32 side : {less_used, 1 - less_used}) {
      const ir::Instr* product = contractible_product(instr_.operands[side]);
      if (product == nullptr) continue;
      return fma({source_of(product->operands[0]), signed_if(subtracts && side == 1, source_of(product->operands[1])),
                  signed_if(subtracts && side == 0, source(1 - side))});
    }
    if (subtracts && type_ == ir::kF32) return s_.emit.valu("v_sub_f32"_op, {source(0), source(1)});
    return s_.emit.valu(
        ByType{"v_add_f16"_op, "v_add_f32"_op, "v_add_f64"_op, "v_pk_add_f16"_op, "v_pk_add_f32"_op}(type_),
        {source(0), signed_if(subtracts, source(1))});
  }

  Value fma(Sources sources) {
    if (type_ == ir::kF32) {
      if (const std::optional<Value> result = fma_with_literal(sources)) return *result;
    }
    return s_.emit.valu(
        ByType{"v_fma_f16"_op, "v_fma_f32"_op, "v_fma_f64"_op, "v_pk_fma_f16"_op, "v_pk_fma_f32"_op}(type_),
        std::move(sources));
  }

  // v_fmaak and v_fmamk hold the addend or a factor as a literal, and take the other two from VGPRs.
  std::optional<Value> fma_with_literal(Sources sources) {
    if (std::ranges::any_of(sources, [](const Source& source) { return source.neg || source.abs; }))
      return std::nullopt;
    const isa::OperandType type = "v_fma_f32"_op->src[0];
    const auto is_literal = [&](u32 i) { return sources[i].value.constant() && !s_.emit.is_inline(sources[i], type); };
    if (is_literal(0)) std::swap(sources[0], sources[1]);
    const u32 literal = is_literal(1) ? 1 : 2;
    if (!is_literal(literal) || !s_.emit.has_vgprs(sources[0].value)) return std::nullopt;
    if (!s_.emit.has_vgprs(sources[3 - literal].value) && !is_literal(3 - literal)) return std::nullopt;

    mir::Instr instr{.op = literal == 1 ? "v_fmamk_f32"_op : "v_fmaak_f32"_op};
    for (u32 i = 0; i < 3; ++i) {
      const Value& value = sources[i].value;
      instr.uses.push_back(i == literal ? mir::Operand{.fixed = isa::Operand::literal(*value.constant())}
                                        : s_.emit.in_vgprs(value));
    }
    return s_.emit.append_with_result(std::move(instr), mir::RegClass::Vgpr);
  }

  bool may_signal(ValueId id, u32 depth = 0) const {
    constexpr u32 kDeepest = 4;
    const ir::Instr& instr = s_.function[id];
    const auto any = [&](std::span<const ValueId> operands) {
      return depth == kDeepest ||
             std::ranges::any_of(operands, [&](ValueId from) { return may_signal(from, depth + 1); });
    };
    switch (instr.op) {
      case Op::Const: {
        const u32 fraction_bits = type_.bits() == 16 ? 10 : type_.bits() == 32 ? 23 : 52;
        const u64 magnitude = instr.imm & low_bits(type_.bits() - 1);
        return magnitude > (low_bits(type_.bits() - 1) & ~low_bits(fraction_bits));
      }
      case Op::FNeg:
      case Op::FAbs:
      case Op::Phi:
      case Op::Extract: return any(instr.operands);
      case Op::Select: return any(std::span(instr.operands).subspan(1));
      case Op::Load:
      case Op::Bitcast:
      case Op::Build:
      case Op::Param:
      case Op::Call:
      case Op::Assembly:
      case Op::Atomic:
      case Op::CmpSwap: return true;
      default: return false;
    }
  }

  // In IEEE mode a signalling NaN would beat a number, so it is quieted first.
  Source quiet_source(ValueId id) {
    Source source = float_source(s_, id);
    if (instr_.has(ir::NoNans) || !may_signal(id)) return source;
    return s_.emit.valu(ByType{"v_max_f16"_op, "v_max_f32"_op, "v_max_f64"_op}(type_), {source, source});
  }

  Value extreme(ByType of_two, isa::Opcode of_three) {
    for (const u32 side : {0, 1}) {
      const ir::Instr* inner = type_ == ir::kF32 ? s_.match_foldable(instr_.operands[side], instr_.op) : nullptr;
      if (inner == nullptr) continue;
      return s_.emit.valu(of_three, {quiet_source(inner->operands[0]), quiet_source(inner->operands[1]),
                                     quiet_source(instr_.operands[1 - side])});
    }
    return s_.emit.valu(of_two(type_), {quiet_source(instr_.operands[0]), quiet_source(instr_.operands[1])});
  }

  Value change_sign() {
    Value result = s_.value(instr_.operands[0]);
    const u32 signs = type_.element_bits != 16 ? 1U << 31 : type_.is_vector() ? 0x80008000 : 0x8000;
    for (u32 i = type_ == ir::kF64 ? 1 : 0; i < result.dwords(); ++i) {
      const Value changed = instr_.op == Op::FNeg
                                ? dword_op(s_, Op::Xor, false, result.dword(i), Value::constant32(signs))
                                : dword_op(s_, Op::And, false, result.dword(i), Value::constant32(~signs));
      result.pieces[i] = changed.pieces[0];
    }
    return result;
  }

  Value convert() {
    const ir::Type from = s_.function[instr_.operands[0]].type;
    const auto from_float = [&](ByType ops) { return s_.emit.valu(ops(from), {source(0)}); };
    const auto from_int = [&](ByType ops) { return s_.emit.valu(ops(type_), {s_.value(instr_.operands[0])}); };
    switch (instr_.op) {
      case Op::FpExt: return from_float({.f16 = "v_cvt_f32_f16"_op, .f32 = "v_cvt_f64_f32"_op});
      case Op::FpTrunc: return from_float({.f32 = "v_cvt_f16_f32"_op, .f64 = "v_cvt_f32_f64"_op});
      case Op::FpToU: return from_float({.f32 = "v_cvt_u32_f32"_op, .f64 = "v_cvt_u32_f64"_op});
      case Op::FpToS: return from_float({.f32 = "v_cvt_i32_f32"_op, .f64 = "v_cvt_i32_f64"_op});
      case Op::UToFp: return from_int({.f32 = "v_cvt_f32_u32"_op, .f64 = "v_cvt_f64_u32"_op});
      default: return from_int({.f32 = "v_cvt_f32_i32"_op, .f64 = "v_cvt_f64_i32"_op});
    }
  }

  Selection& s_;
  const ir::Instr& instr_;
  const std::optional<u32> element_;
  const ir::Type type_;
};

// LLVM's vectoriser leaves operations on pairs of which one half is never read.
std::optional<u32> only_element_read(const Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  if (instr.type != ir::kF32.vector(2) || instr.op > Op::Fma) return std::nullopt;
  std::optional<u32> element;
  for (const ValueId user : s.users(id)) {
    const ir::Instr* extract = s.match(user, Op::Extract);
    if (extract == nullptr || (element && element != extract->imm)) return std::nullopt;
    element = extract->imm;
  }
  return element;
}

}  // namespace

Source float_source(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  if (instr.type.is_vector()) return pair_source(s, id);
  if (instr.op != Op::FNeg && instr.op != Op::FAbs) return s.value(id);
  Source source = float_source(s, instr.operands[0]);
  source.neg = instr.op == Op::FNeg && !source.neg;
  source.abs |= instr.op == Op::FAbs;
  return source;
}

Value select_floating(Selection& s, ValueId id) {
  const std::optional<u32> element = only_element_read(s, id);
  const Value result = FloatSelector(s, id, element).select();
  return element ? result.joined(result) : result;
}

Value select_machine(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  if (instr.opcode->issue == isa::IssueClass::Mfma) return select_matrix(s, id);
  Sources sources;
  for (u32 i = 0; i < instr.operands.size(); ++i) {
    const ValueId operand = instr.operands[i];
    const ir::Type type = s.function[operand].type;
    const isa::OperandType slot = instr.opcode->src[i];
    const bool takes_signs = (instr.opcode->negatable >> i & 1) != 0 && !instr.opcode->sdst && type.is_float() &&
                             !type.is_vector() && slot.bits == type.bits();
    const bool widens = slot.bits == 32 && type.is_int() && !type.is_bool();
    Source source =
        takes_signs ? float_source(s, operand) : extended(s, operand, widens ? Extension::Zero : Extension::None);
    if ((instr.imm & ir::MachineAbs << i) != 0) std::tie(source.abs, source.neg) = std::pair(true, false);
    if ((instr.imm & ir::MachineNeg << i) != 0) source.neg = !source.neg;
    sources.push_back(std::move(source));
  }
  const auto [value, flag] =
      s.emit.valu_with_flag(instr.opcode, std::move(sources), (instr.imm & ir::MachineClamp) != 0);
  return (instr.imm & ir::MachineFlag) != 0 ? flag : value;
}

}  // namespace lanewise::codegen::isel
