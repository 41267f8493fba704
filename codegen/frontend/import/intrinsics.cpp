// LLVM's target-independent intrinsics.
#include <llvm/IR/Operator.h>

#include "codegen/frontend/import/function_importer.h"
#include "codegen/frontend/import/math.h"
#include "isa/cross_lane.h"
#include "isa/traps.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kI32;
namespace intrinsic = llvm::Intrinsic;

// Without the metadata that says how to round.
llvm::SmallVector<const llvm::Value*, 3> operands_of(const llvm::CallBase& call) {
  return llvm::SmallVector<const llvm::Value*, 3>(
      llvm::make_filter_range(call.args(), [](const llvm::Use& use) { return !use->getType()->isMetadataTy(); }));
}

std::optional<Op> min_or_max(intrinsic::ID id) {
  switch (id) {
    case intrinsic::umin: return Op::UMin;
    case intrinsic::umax: return Op::UMax;
    case intrinsic::smin: return Op::SMin;
    case intrinsic::smax: return Op::SMax;
    default: return std::nullopt;
  }
}

std::optional<Op> reduced_op(intrinsic::ID id) {
  switch (id) {
    case intrinsic::vector_reduce_add: return Op::Add;
    case intrinsic::vector_reduce_mul: return Op::Mul;
    case intrinsic::vector_reduce_and: return Op::And;
    case intrinsic::vector_reduce_or: return Op::Or;
    case intrinsic::vector_reduce_xor: return Op::Xor;
    case intrinsic::vector_reduce_umin: return Op::UMin;
    case intrinsic::vector_reduce_umax: return Op::UMax;
    case intrinsic::vector_reduce_smin: return Op::SMin;
    case intrinsic::vector_reduce_smax: return Op::SMax;
    case intrinsic::vector_reduce_fadd: return Op::FAdd;
    case intrinsic::vector_reduce_fmul: return Op::FMul;
    case intrinsic::vector_reduce_fminimum:
    case intrinsic::vector_reduce_fmin: return Op::FMin;
    case intrinsic::vector_reduce_fmaximum:
    case intrinsic::vector_reduce_fmax: return Op::FMax;
    default: return std::nullopt;
  }
}

Op arithmetic_of(const llvm::BinaryOpIntrinsic& call) {
  return call.getBinaryOp() == llvm::Instruction::Add   ? Op::Add
         : call.getBinaryOp() == llvm::Instruction::Sub ? Op::Sub
                                                        : Op::Mul;
}

Integer absolute(const Integer& x) {
  const Integer negated = binary(Op::Sub, x.number(0), x);
  return x.bits <= 32 ? binary(Op::SMax, x, negated) : select(is_negative(x), negated, x);
}

// llvm.experimental.constrained.NAME is the instruction or the intrinsic NAME, with a rounding.
llvm::StringRef constrained_name(const llvm::IntrinsicInst& call) {
  return intrinsic::getBaseName(call.getIntrinsicID()).rsplit('.').second;
}

std::optional<ir::Rounding> rounding_of(llvm::RoundingMode mode) {
  switch (mode) {
    case llvm::RoundingMode::Dynamic: return ir::Rounding::Default;
    case llvm::RoundingMode::NearestTiesToEven: return ir::Rounding::NearestEven;
    case llvm::RoundingMode::TowardPositive: return ir::Rounding::Up;
    case llvm::RoundingMode::TowardNegative: return ir::Rounding::Down;
    case llvm::RoundingMode::TowardZero: return ir::Rounding::TowardZero;
    default: return std::nullopt;
  }
}

// v_rndne ignores MODE, but an addition that leaves no room for a fraction obeys it.
Value round_to_whole(Value x) {
  Emitter& emitter = *x.emitter;
  const bool is_nearest = emitter.rounding == ir::Rounding::NearestEven ||
                          (emitter.rounding == ir::Rounding::Default && !emitter.function().dynamic_mode);
  if (is_nearest) return float_machine("v_rndne", {x});
  const Value limit = Operand(x.bits() == 16 ? 0x1p10 : x.bits() == 32 ? 0x1p23 : 0x1p52).like(x);
  const Value bias = copy_sign(limit, x);
  return select(fabs(x) < limit, copy_sign(x + bias - bias, x), x);
}

// 2 and 3 are the numbers of the HSA trap handler.
u64 trap_number(const llvm::CallBase& call) {
  if (call.getIntrinsicID() == llvm::Intrinsic::debugtrap) return 3;
  const u64 number = call.arg_size() == 1 ? immediate(call, 0) : 0;
  return number == isa::kShuffleTrap || number == isa::kArenaTrap ? number : 2;
}

}  // namespace

std::optional<Values> FunctionImporter::integer_intrinsic(const llvm::IntrinsicInst& call) {
  const auto operands = operands_of(call);
  const auto each = [&](llvm::function_ref<Integer(Integers)> apply) {
    return each_integer(operands, [&](Integers x) { return apply(x).limbs; });
  };
  const intrinsic::ID id = call.getIntrinsicID();
  if (const auto op = min_or_max(id)) return each([&](Integers x) { return binary(*op, x[0], x[1]); });
  if (const auto* clamped = llvm::dyn_cast<llvm::SaturatingInst>(&call)) {
    return each([&](Integers x) { return saturating(arithmetic_of(*clamped), x[0], x[1], clamped->isSigned()); });
  }
  if (const auto* checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    Values overflows;
    Values results = each([&](Integers x) {
      auto [result, overflow] = with_overflow(arithmetic_of(*checked), x[0], x[1], checked->isSigned());
      overflows.push_back(overflow);
      return result;
    });
    results.append(overflows);
    return results;
  }
  switch (id) {
    case intrinsic::abs: return each([](Integers x) { return absolute(x[0]); });
    case intrinsic::ctpop: return each([](Integers x) { return count_ones(x[0]); });
    case intrinsic::ctlz:
    case intrinsic::cttz:
      return each([&](Integers x) { return count_zeros(x[0], id == intrinsic::ctlz, x[1].low().constant() == 1); });
    case intrinsic::bitreverse: return each([](Integers x) { return reverse_bits(x[0]); });
    case intrinsic::bswap: return each([](Integers x) { return reverse_bytes(x[0]); });
    case intrinsic::fshl:
    case intrinsic::fshr:
      return each([&](Integers x) { return funnel_shift(x[0], x[1], x[2], id == intrinsic::fshl); });
    case intrinsic::ptrmask: return each([](Integers x) { return binary(Op::And, x[0], x[1]); });
    case intrinsic::scmp:
    case intrinsic::ucmp:
      return each([&](Integers x) {
        const bool is_signed = id == intrinsic::scmp;
        const Value above = resize(compare(is_signed ? IntPredicate::SGt : IntPredicate::UGt, x[0], x[1]), kI32);
        const Value below = compare(is_signed ? IntPredicate::SLt : IntPredicate::ULt, x[0], x[1]);
        return resize(Integer(select(below, emitter_.number(kI32, -1), above)), call.getType()->getScalarSizeInBits(),
                      true);
      });
    default: return std::nullopt;
  }
}

std::optional<Values> FunctionImporter::float_intrinsic(const llvm::IntrinsicInst& call, intrinsic::ID id) {
  const auto operands = operands_of(call);
  const auto each = [&](llvm::function_ref<Value(const Values&)> apply) { return each_scalar(operands, apply); };
  const auto instruction = [&](const char* stem) {
    return each([&](const Values& x) { return float_machine(stem, {x[0]}); });
  };
  // The hardware has these for f16 and f32 only; the device library has its own for f64.
  const auto transcendental = [&](llvm::function_ref<Value(const Values&)> apply) {
    return call.getType()->getScalarType()->isDoubleTy() ? std::nullopt : std::optional(each(apply));
  };
  const auto in_base = [&](auto function, Base base) {
    return transcendental([&](const Values& x) { return function(base, x[0], call.hasApproxFunc()); });
  };
  const auto to_integer = [&](Op op, Value (*round)(Value), u16 flags) -> std::optional<Values> {
    const u32 bits = call.getType()->getScalarSizeInBits();
    if (bits < 8 || bits != limb_type(bits).bits()) return std::nullopt;
    return each(
        [&](const Values& x) { return convert(op, round != nullptr ? round(x[0]) : x[0], ir::int_type(bits), flags); });
  };
  switch (id) {
    case intrinsic::fma:
    case intrinsic::fmuladd: return float_operation(Op::Fma, call, operands);
    case intrinsic::sqrt: return float_operation(Op::FSqrt, call, operands);
    case intrinsic::fabs: return float_operation(Op::FAbs, call, operands);
    case intrinsic::minnum: return float_operation(Op::FMin, call, operands);
    case intrinsic::maxnum: return float_operation(Op::FMax, call, operands);
    case intrinsic::minimum: return each([](const Values& x) { return propagating_nan(Op::FMin, x[0], x[1]); });
    case intrinsic::maximum: return each([](const Values& x) { return propagating_nan(Op::FMax, x[0], x[1]); });
    case intrinsic::canonicalize: return each([](const Values& x) { return float_machine("v_max", {x[0], x[0]}); });
    case intrinsic::copysign: return each([](const Values& x) { return copy_sign(x[0], x[1]); });
    case intrinsic::floor: return instruction("v_floor");
    case intrinsic::ceil: return instruction("v_ceil");
    case intrinsic::trunc: return instruction("v_trunc");
    case intrinsic::roundeven: return instruction("v_rndne");
    case intrinsic::rint:
    case intrinsic::nearbyint: return each([](const Values& x) { return round_to_whole(x[0]); });
    case intrinsic::round: return each([](const Values& x) { return round_half_away(x[0]); });
    case intrinsic::lrint:
    case intrinsic::llrint: return to_integer(Op::FpToS, round_to_whole, ir::NoSignedWrap);
    case intrinsic::lround:
    case intrinsic::llround: return to_integer(Op::FpToS, round_half_away, ir::NoSignedWrap);
    case intrinsic::fptosi_sat: return to_integer(Op::FpToS, nullptr, 0);
    case intrinsic::fptoui_sat: return to_integer(Op::FpToU, nullptr, 0);
    case intrinsic::is_fpclass: return each([](const Values& x) { return is_in_class(x[0], x[1]); });
    case intrinsic::ldexp:
      return each_integer(operands, [](Integers x) {
        return Values{load_exponent(x[0].low(), resize(x[1], x[1].bits > 32 ? 64 : 32, true).low())};
      });
    case intrinsic::frexp: {
      Values results = instruction("v_frexp_mant");
      const u32 bits = call.getType()->getStructElementType(1)->getScalarSizeInBits();
      results.append(each_integer(
          operands, [&](Integers x) { return resize(Integer(exponent_of(x[0].low())), bits, true).limbs; }));
      return results;
    }
    case intrinsic::exp2: return in_base(exponential, Base::Two);
    case intrinsic::exp: return in_base(exponential, Base::E);
    case intrinsic::exp10: return in_base(exponential, Base::Ten);
    case intrinsic::log2: return in_base(logarithm, Base::Two);
    case intrinsic::log: return in_base(logarithm, Base::E);
    case intrinsic::log10: return in_base(logarithm, Base::Ten);
    case intrinsic::sin: return transcendental([](const Values& x) { return sine_or_cosine("v_sin", x[0]); });
    case intrinsic::cos: return transcendental([](const Values& x) { return sine_or_cosine("v_cos", x[0]); });
    case intrinsic::pow:  // As llc has it, for a base that is not negative.
      return transcendental([](const Values& x) {
        const Value power = machine("v_mul_legacy_f32", ir::kF32,
                                    {resize(x[1], ir::kF32), logarithm(Base::Two, resize(x[0], ir::kF32), true)});
        return resize(exponential(Base::Two, power, true), x[0].type());
      });
    default: return std::nullopt;
  }
}

std::optional<Values> FunctionImporter::rounding_intrinsic(const llvm::IntrinsicInst& call) {
  // LLVM numbers the modes from toward zero, and the hardware from nearest. The value 5 copies one into both fields.
  if (call.getIntrinsicID() == intrinsic::set_rounding) {
    emitter_.make(Op::SetReg, ir::kVoid, {((scalar(call.getArgOperand(0)) - 1) & 3) * 5},
                  isa::hwreg(isa::kHwRegMode, 0, 4));
    return Values();
  }
  if (call.getIntrinsicID() == intrinsic::get_rounding) {
    return Values{(emitter_.make(Op::GetReg, kI32, {}, isa::hwreg(isa::kHwRegMode, 0, 2)) + 1) & 3};
  }

  const auto* constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&call);
  std::optional<llvm::RoundingMode> mode;
  if (constrained != nullptr) {
    mode = constrained->getRoundingMode().value_or(llvm::RoundingMode::Dynamic);
  } else if (call.getIntrinsicID() == intrinsic::fptrunc_round) {
    const auto* name =
        llvm::cast<llvm::MDString>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(1))->getMetadata());
    mode = llvm::convertStrToRoundingMode(name->getString());
  } else {
    return std::nullopt;
  }
  const std::optional<ir::Rounding> rounding = mode ? rounding_of(*mode) : std::nullopt;
  if (!rounding) refuse("rounding ties away from zero");
  const RoundingScope scope(emitter_, *rounding);

  const auto operands = operands_of(call);
  const llvm::StringRef name = constrained != nullptr ? constrained_name(call) : "fptrunc";
  for (u32 opcode = llvm::Instruction::CastOpsBegin; opcode < llvm::Instruction::CastOpsEnd; ++opcode) {
    if (name == llvm::Instruction::getOpcodeName(opcode)) return import_cast(opcode, operands[0], call.getType());
  }
  for (const auto& [known, op] :
       {std::pair("fadd", Op::FAdd), {"fsub", Op::FSub}, {"fmul", Op::FMul}, {"fdiv", Op::FDiv}}) {
    if (name == known) return float_operation(op, call, operands);
  }
  if (const auto* comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&call)) {
    return each_scalar(operands, [&](const Values& x) {
      return compare_floats(relations_of(comparison->getPredicate()), x[0], x[1]);
    });
  }
  return float_intrinsic(call, llvm::Function::lookupIntrinsicID("llvm." + name.str()));
}

std::optional<Values> FunctionImporter::reduction_intrinsic(const llvm::IntrinsicInst& call) {
  const std::optional<Op> op = reduced_op(call.getIntrinsicID());
  if (!op) return std::nullopt;
  const bool keeps_nan = call.getIntrinsicID() == intrinsic::vector_reduce_fminimum ||
                         call.getIntrinsicID() == intrinsic::vector_reduce_fmaximum;
  const auto combine = [&](Value a, Value b) { return keeps_nan ? propagating_nan(*op, a, b) : binary(*op, a, b); };
  std::optional<Integer> total;
  for (const llvm::Value* operand : call.args()) {  // A sum or a product of floats has a start value first.
    each_integer({operand}, [&](Integers x) {
      const bool is_float = x[0].low().type().is_float();
      total = !total ? x[0] : is_float ? Integer(combine(total->low(), x[0].low())) : binary(*op, *total, x[0]);
      return Values();
    });
  }
  return total->limbs;
}

std::optional<Values> FunctionImporter::other_intrinsic(const llvm::IntrinsicInst& call) {
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    import_block_operation(*block);
    return Values();
  }
  switch (call.getIntrinsicID()) {
    case intrinsic::assume:
    case intrinsic::donothing:
    case intrinsic::experimental_noalias_scope_decl:
    case intrinsic::invariant_end:
    case intrinsic::lifetime_end:
    case intrinsic::lifetime_start:
    case intrinsic::prefetch:
    case intrinsic::sideeffect:
    case intrinsic::var_annotation: return Values();
    case intrinsic::invariant_start: return parts(llvm::PoisonValue::get(call.getType()));
    case intrinsic::frameaddress:
    case intrinsic::returnaddress: return parts(llvm::Constant::getNullValue(call.getType()));  // "Unknown".
    case intrinsic::annotation:
    case intrinsic::arithmetic_fence:
    case intrinsic::expect:
    case intrinsic::expect_with_probability:
    case intrinsic::launder_invariant_group:
    case intrinsic::ptr_annotation:
    case intrinsic::ssa_copy:
    case intrinsic::strip_invariant_group: return parts(call.getArgOperand(0));
    case intrinsic::trap:
    case intrinsic::ubsantrap:
    case intrinsic::debugtrap:
      emitter_.make({.op = Op::Sopp, .imm = trap_number(call), .opcode = isa::opcode_named("s_trap")});
      return Values();
    case intrinsic::readcyclecounter: return Values{emitter_.make(Op::Clock, ir::kI64, {}, 0)};
    case intrinsic::readsteadycounter: return Values{emitter_.make(Op::Clock, ir::kI64, {}, 1)};
    default: return std::nullopt;
  }
}

}  // namespace lanewise::codegen::frontend
