// Floating point against independent code: LLVM's software floats, and the host's division and maths library.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "isa/semantics.h"
#include "tests/isa/edge_values.h"

namespace lanewise::isa {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;

const llvm::fltSemantics& semantics_of(u32 bits) {
  return bits == 16 ? APFloat::IEEEhalf() : bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

APFloat flushed_unless(u32 keep, const APFloat& value) {
  return keep == 0 && value.isDenormal() ? APFloat::getZero(value.getSemantics(), value.isNegative()) : value;
}

u64 software_result(const OpInfo& op, const LaneInputs& inputs) {
  const auto field = [&](u32 first, u32 bits) { return inputs.mode >> (first + (bits == 32 ? 0 : 2)) & 3; };
  const auto source = [&](u32 slot) {
    const u32 bits = op.src[slot].bits;
    return flushed_unless(field(4, bits) & 1, APFloat(semantics_of(bits), llvm::APInt(bits, inputs.src[slot])));
  };
  const RoundingMode rounding =
      std::array{RoundingMode::NearestTiesToEven, RoundingMode::TowardPositive, RoundingMode::TowardNegative,
                 RoundingMode::TowardZero}[field(0, op.dst.bits)];
  APFloat value = source(0);
  bool inexact = false;
  if (op.name.starts_with("v_add")) value.add(source(1), rounding);
  if (op.name.starts_with("v_sub")) value.subtract(source(1), rounding);
  if (op.name.starts_with("v_mul")) value.multiply(source(1), rounding);
  if (op.name.starts_with("v_fma")) value.fusedMultiplyAdd(source(1), source(2), rounding);
  if (op.name.starts_with("v_ldexp")) value = scalbn(value, static_cast<i32>(inputs.src[1]), rounding);
  value.convert(semantics_of(op.dst.bits), rounding, &inexact);
  if (value.isNaN()) value = APFloat::getQNaN(value.getSemantics());
  return flushed_unless(field(4, op.dst.bits) & 2, value).bitcastToAPInt().getZExtValue();
}

TEST(Floats, MatchSoftwareFloatsInEveryMode) {
  EdgeValues values;
  for (const char* name : {"v_add_f16", "v_sub_f16", "v_mul_f16", "v_fma_f16", "v_ldexp_f16", "v_add_f32", "v_sub_f32",
                           "v_mul_f32", "v_fma_f32", "v_ldexp_f32", "v_add_f64", "v_mul_f64", "v_fma_f64",
                           "v_ldexp_f64", "v_cvt_f16_f32", "v_cvt_f32_f16", "v_cvt_f32_f64", "v_cvt_f64_f32"}) {
    const Opcode op = opcode_named(name);
    for (u32 trial = 0; trial < 256 * 60; ++trial) {
      LaneInputs inputs = {.mode = kModeIeee | trial % 256};
      for (u32 slot = 0; slot < 3 && op->src[slot]; ++slot) {
        inputs.src[slot] = op->src[slot].is_float() ? values.next(op->src[slot].bits) : sign_extend(values.any(), 7);
      }
      ASSERT_EQ(evaluate({.op = op}, inputs).value, software_result(*op, inputs)) << fmt::format(
          "{} {:#x} {:#x} {:#x}, MODE {:#x}", name, inputs.src[0], inputs.src[1], inputs.src[2], inputs.mode);
    }
  }
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, u32, u64>;

template <class T>
T run(std::string_view stem, std::array<T, 3> sources, bool* flag = nullptr) {
  LaneInputs inputs = {.flag = flag != nullptr && *flag};
  for (u32 slot = 0; slot < 3; ++slot) inputs.src[slot] = std::bit_cast<BitsOf<T>>(sources[slot]);
  const LaneResult result = evaluate({.op = opcode_named(fmt::format("{}_f{}", stem, 8 * sizeof(T)))}, inputs);
  if (flag != nullptr) *flag = result.flag;
  return std::bit_cast<T>(static_cast<BitsOf<T>>(result.value));
}

// The steps that llc emits for a correctly rounded division.
template <class T>
T divide(T numerator, T denominator) {
  bool rescale = false;
  const T bottom = run<T>("v_div_scale", {denominator, denominator, numerator});
  const T top = run<T>("v_div_scale", {numerator, denominator, numerator}, &rescale);
  T reciprocal = run<T>("v_rcp", {bottom});
  for (u32 step = 0; step < sizeof(T) / 4; ++step) {
    reciprocal = std::fma(std::fma(-bottom, reciprocal, T{1}), reciprocal, reciprocal);
  }
  T quotient = top * reciprocal;
  if (sizeof(T) == 4) quotient = std::fma(std::fma(-bottom, quotient, top), reciprocal, quotient);
  quotient = run<T>("v_div_fmas", {std::fma(-bottom, quotient, top), reciprocal, quotient}, &rescale);
  return run<T>("v_div_fixup", {quotient, denominator, numerator});
}

template <class T>
void check_division() {
  EdgeValues values;
  for (u32 trial = 0; trial < 100000; ++trial) {
    const auto numerator = std::bit_cast<T>(static_cast<BitsOf<T>>(values.next(8 * sizeof(T))));
    const auto denominator = std::bit_cast<T>(static_cast<BitsOf<T>>(values.next(8 * sizeof(T))));
    const T ours = divide(numerator, denominator);
    const T host = numerator / denominator;
    ASSERT_TRUE(std::isnan(host) ? std::isnan(ours) : ours == host && std::signbit(ours) == std::signbit(host))
        << fmt::format("{:a} / {:a} gave {:a}, not {:a}", numerator, denominator, ours, host);
  }
}

TEST(Floats, TheDivisionSequenceRoundsCorrectlyInF32) { check_division<f32>(); }
TEST(Floats, TheDivisionSequenceRoundsCorrectlyInF64) { check_division<f64>(); }

TEST(Floats, TranscendentalsAreWithinHalfAnUlp) {
  constexpr long double kTurn = 2 * std::numbers::pi_v<long double>;
  auto random = repeatable_random();
  for (u32 trial = 0; trial < 20000; ++trial) {
    const f32 x = std::uniform_real_distribution<f32>(-120, 120)(random);
    const f32 positive = std::exp2(trial % 2 == 0 ? x : x / 100);
    const auto check = [](const char* stem, f32 argument, long double exact, long double slack = 0) {
      const long double ulp = std::ldexp(1.0L, std::ilogb(exact) - 23);
      ASSERT_LE(std::abs(run<f32>(stem, {argument}) - exact), 0.5001 * ulp + slack) << stem << ' ' << argument;
    };
    check("v_exp", x, std::exp2l(x));
    check("v_log", positive, std::log2l(positive));
    check("v_sin", x, std::sin(kTurn * x), 1e-15);  // The reference's pi is not exact.
    check("v_cos", x, std::cos(kTurn * x), 1e-15);
    check("v_rsq", positive, 1 / std::sqrt(static_cast<long double>(positive)));
  }
}

// The device library reduces x to x * 2/pi modulo 4 from three segments.
TEST(Floats, TrigPreopReducesHugeArguments) {
  auto random = repeatable_random();
  for (int exponent = 20; exponent < 1024; ++exponent) {
    const f64 x = std::ldexp(std::uniform_real_distribution<f64>(1, 2)(random), exponent);
    const f64 scaled = exponent >= 945 ? std::ldexp(x, -128) : x;
    f64 quarters = 0;
    for (u64 segment = 0; segment < 3; ++segment) {
      const f64 digits = run<f64>("v_trig_preop", {x, std::bit_cast<f64>(segment)});
      const f64 product = scaled * digits;
      quarters += std::fmod(product, 4) + std::fmod(std::fma(scaled, digits, -product), 4);
    }
    ASSERT_NEAR(std::sin(quarters * std::numbers::pi / 2), std::sin(x), 1e-14) << x;
  }
}

}  // namespace
}  // namespace lanewise::isa
