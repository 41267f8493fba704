// Conversions, packed arithmetic, output modifiers and atomics under every MODE, against LLVM's software floats.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <functional>

#include "isa/buffer_format.h"
#include "isa/print.h"
#include "isa/semantics.h"
#include "tests/isa/edge_values.h"
#include "tests/isa/llvm_mc.h"

namespace lanewise::isa {
namespace {

using llvm::APFloat;
using llvm::RoundingMode;

constexpr RoundingMode kNearest = RoundingMode::NearestTiesToEven;

const llvm::fltSemantics& semantics_of(u32 bits) {
  return bits == 16 ? APFloat::IEEEhalf() : bits == 32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

APFloat number(const llvm::fltSemantics& semantics, u64 bits) {
  const u32 width = APFloat::getSizeInBits(semantics);
  return {semantics, llvm::APInt(width, bits & low_bits(width))};
}

APFloat converted(APFloat value, const llvm::fltSemantics& to, RoundingMode rounding = kNearest) {
  bool inexact = false;
  value.convert(to, rounding, &inexact);
  return value;
}

APFloat flushed(const APFloat& value, bool flushes = true) {
  return flushes && value.isDenormal() ? APFloat::getZero(value.getSemantics(), value.isNegative()) : value;
}

u64 bits_of(const APFloat& value) {
  return (value.isNaN() ? APFloat::getQNaN(value.getSemantics()) : value).bitcastToAPInt().getZExtValue();
}

// What MODE does to floats of one width.
struct Rules {
  u32 mode;
  u32 bits;

  u32 field(u32 first) const { return mode >> (first + (bits == 32 ? 0 : 2)) & 3; }
  RoundingMode rounding() const {
    return std::array{kNearest, RoundingMode::TowardPositive, RoundingMode::TowardNegative,
                      RoundingMode::TowardZero}[field(0)];
  }
  APFloat in(u64 value) const { return flushed(number(semantics_of(bits), value), (field(4) & 1) == 0); }
  APFloat out(const APFloat& value, bool overflowed = false) const {
    if (overflowed && bits == 16 && (mode & kModeF16Saturates) != 0)
      return APFloat::getLargest(value.getSemantics(), value.isNegative());
    return flushed(value, (field(4) & 2) == 0);
  }
  APFloat fma(APFloat a, const APFloat& b, const APFloat& c) const {
    const bool overflowed = (a.fusedMultiplyAdd(b, c, rounding()) & APFloat::opOverflow) != 0;
    return out(a, overflowed);
  }
  APFloat narrowed(const APFloat& value) const {
    const APFloat result = converted(value, semantics_of(bits), rounding());
    return out(result, result.isInfinity() && value.isFinite());
  }
};

using Reference = std::function<u64(const LaneInputs&)>;

// Every setting of the rounding and denormal fields, DX10_CLAMP, IEEE and FP16_OVFL, with sources that are floats of
// `bits` bits, two to a register if they fit.
void expect_in_every_mode(const Instruction& instruction, u32 bits, const Reference& reference) {
  EdgeValues values;
  const auto next = [&] { return bits == 64 ? values.next(64) : values.next(bits) | values.next(bits) << bits; };
  for (u32 trial = 0; trial < 4096; ++trial) {
    const LaneInputs inputs = {.src = {next(), next(), next()},
                               .dst = static_cast<u32>(next()),
                               .mode = trial % 1024 | trial / 1024 % 2 * kModeF16Saturates};
    ASSERT_EQ(evaluate(instruction, inputs).value, reference(inputs))
        << fmt::format("{}: {:#x} {:#x} {:#x}, MODE {:#x}", print(instruction), inputs.src[0], inputs.src[1],
                       inputs.src[2], inputs.mode);
  }
}

Instruction plain(const std::string& name, Modifiers modifiers = {}) {
  const Opcode op = opcode_named(name);
  modifiers.op_sel_hi |= default_modifiers(op).op_sel_hi;
  return {.op = op, .modifiers = modifiers};
}

TEST(Modes, EachHalfOfAPackedInstructionRoundsAndOverflowsByItself) {
  for (const u32 bits : {16, 32}) {
    expect_in_every_mode(plain(fmt::format("v_pk_fma_f{}", bits)), bits, [&](const LaneInputs& in) {
      const Rules rules = {in.mode, bits};
      const auto half = [&](u32 shift) {
        return bits_of(
                   rules.fma(rules.in(in.src[0] >> shift), rules.in(in.src[1] >> shift), rules.in(in.src[2] >> shift)))
               << shift;
      };
      return half(0) | half(bits);
    });
  }
}

TEST(Modes, OutputModifiers) {
  for (const u32 bits : {16, 32, 64}) {
    for (u8 choice = 0; choice < 8; ++choice) {
      const Modifiers modifiers = {.omod = static_cast<u8>(choice % 4), .clamp = choice >= 4};
      const std::string name = bits == 16 ? "v_fma_legacy_f16" : fmt::format("v_fma_f{}", bits);
      expect_in_every_mode(plain(name, modifiers), bits, [&](const LaneInputs& in) {
        const Rules rules = {in.mode, bits};
        const bool scales = modifiers.omod != 0 && (in.mode & kModeIeee) == 0 && (rules.field(4) & 2) == 0;
        const std::array sources = {rules.in(in.src[0]), rules.in(in.src[1]), rules.in(in.src[2])};
        APFloat value = Rules{in.mode & ~kModeF16Saturates, bits}.fma(sources[0], sources[1], sources[2]);
        const APFloat zero = APFloat::getZero(value.getSemantics());
        if (scales) {
          const bool vanishes = value.isZero() || (modifiers.omod == 3 &&
                                                   ilogb(value) == APFloat::semanticsMinExponent(value.getSemantics()));
          value = vanishes ? zero : scalbn(value, modifiers.omod == 3 ? -1 : modifiers.omod, kNearest);
        }
        value = rules.out(value, value.isInfinity() && std::ranges::all_of(sources, &APFloat::isFinite));
        if (!modifiers.clamp || (value.isNaN() && (in.mode & kModeDx10Clamp) == 0)) return bits_of(value);
        return bits_of(value.isNaN() || value.isNegative() ? zero : minimum(value, APFloat(value.getSemantics(), 1)));
      });
    }
  }
}

TEST(Modes, MinimumAndMaximum) {
  for (const u32 bits : {16, 32, 64}) {
    for (const bool wants_max : {false, true}) {
      expect_in_every_mode(plain(fmt::format("v_{}_f{}", wants_max ? "max" : "min", bits)), bits,
                           [&](const LaneInputs& in) {
                             const APFloat a = Rules{in.mode, bits}.in(in.src[0]);
                             const APFloat b = Rules{in.mode, bits}.in(in.src[1]);
                             if ((in.mode & kModeIeee) != 0 && (a.isSignaling() || b.isSignaling()))
                               return bits_of(APFloat::getQNaN(a.getSemantics()));
                             return bits_of(a.isNaN() ? b : b.isNaN() ? a : wants_max ? maximum(a, b) : minimum(a, b));
                           });
    }
  }
}

TEST(Modes, IntegerConversions) {
  for (const char* name : {"v_cvt_f32_i32", "v_cvt_f32_u32", "v_cvt_f64_i32", "v_cvt_f16_i16", "v_cvt_f16_u16"}) {
    const OpInfo& op = *opcode_named(name);
    expect_in_every_mode({.op = &op}, op.src[0].bits, [&](const LaneInputs& in) {
      const u64 value = in.src[0] & low_bits(op.src[0].bits);
      const i64 integer = op.src[0].is_signed ? sign_extend(value, op.src[0].bits) : value;
      return bits_of(Rules{in.mode, op.dst.bits}.narrowed(APFloat(static_cast<f64>(integer))));
    });
  }
  for (const char* name :
       {"v_cvt_i32_f32", "v_cvt_u32_f32", "v_cvt_i32_f64", "v_cvt_u32_f64", "v_cvt_i16_f16", "v_cvt_u16_f16"}) {
    const OpInfo& op = *opcode_named(name);
    expect_in_every_mode({.op = &op}, op.src[0].bits, [&](const LaneInputs& in) {
      llvm::APSInt integer(op.dst.bits, !op.dst.is_signed);
      bool exact = false;
      number(semantics_of(op.src[0].bits), in.src[0]).convertToInteger(integer, RoundingMode::TowardZero, &exact);
      return integer.getZExtValue();
    });
  }
}

TEST(Modes, ConversionsToHalves) {
  expect_in_every_mode(plain("v_cvt_f16_f32"), 32, [](const LaneInputs& in) {
    return bits_of(Rules{in.mode, 16}.narrowed(Rules{in.mode, 32}.in(in.src[0])));
  });
  expect_in_every_mode(plain("v_cvt_pkrtz_f16_f32"), 32, [](const LaneInputs& in) {
    const auto half = [&](u64 bits) {
      return bits_of(Rules{in.mode | kModeRoundF64, 16}.narrowed(Rules{in.mode, 32}.in(bits)));
    };
    return half(in.src[0]) | half(in.src[1]) << 16;
  });
}

TEST(Modes, MixedPrecision) {
  const auto sum = [](const LaneInputs& in) {
    const auto widened = [&](u64 bits) { return converted(Rules{in.mode, 16}.in(bits), APFloat::IEEEsingle()); };
    APFloat value = widened(in.src[0] >> 16);
    value.fusedMultiplyAdd(widened(in.src[1]), Rules{in.mode, 32}.in(in.src[2]), Rules{in.mode, 32}.rounding());
    return value;
  };
  const Modifiers halves = {.op_sel = 1, .op_sel_hi = 3};
  expect_in_every_mode(plain("v_fma_mix_f32", halves), 16,
                       [&](const LaneInputs& in) { return bits_of(Rules{in.mode, 32}.out(sum(in))); });
  expect_in_every_mode(plain("v_fma_mixhi_f16", halves), 16, [&](const LaneInputs& in) {
    const Rules rules = {in.mode, 16};
    const APFloat result = converted(sum(in), APFloat::IEEEhalf(), rules.rounding());
    const bool finite = rules.in(in.src[0] >> 16).isFinite() && rules.in(in.src[1]).isFinite() &&
                        Rules{in.mode, 32}.in(in.src[2]).isFinite();
    return bits_of(rules.out(result, finite && result.isInfinity())) << 16 | (in.dst & 0xFFFF);
  });
}

TEST(Modes, DotProductsFlushAndRoundToNearestWhateverModeHolds) {
  expect_in_every_mode(plain("v_dot2_f32_f16"), 16, [](const LaneInputs& in) {
    const auto wide = [](u32 bits, u64 value) { return converted(Rules{0, bits}.in(value), APFloat::IEEEdouble()); };
    const APFloat sum =
        wide(16, in.src[0]) * wide(16, in.src[1]) + wide(16, in.src[0] >> 16) * wide(16, in.src[1] >> 16);
    return bits_of(flushed(converted(sum + wide(32, in.src[2]), APFloat::IEEEsingle())));
  });
}

TEST(Modes, HalfTranscendentalsSaturateOnOverflowButNotAtPoles) {
  const auto run = [](Opcode op, u64 source) {
    return evaluate({.op = op}, {.src = {source}, .mode = kDefaultMode | kModeF16Saturates}).value;
  };
  EXPECT_EQ(run("v_exp_f16"_op, 0x4D00), 0x7BFF);  // 2^20
  EXPECT_EQ(run("v_rcp_f16"_op, 0x8001), 0xFBFF);
  EXPECT_EQ(run("v_rcp_f16"_op, 0x8000), 0xFC00);
  EXPECT_EQ(run("v_log_f16"_op, 0), 0xFC00);
}

const llvm::fltSemantics& float8(const std::string& type) {
  return type == "fp8" ? APFloat::Float8E4M3FNUZ() : APFloat::Float8E5M2FNUZ();
}

TEST(Float8, WidensExactly) {
  for (const std::string type : {"fp8", "bf8"}) {
    const auto widened = [&](u32 bits) {
      return bits_of(converted(number(float8(type), bits), APFloat::IEEEsingle()));
    };
    const auto forms = parse({fmt::format("v_cvt_f32_{}_sdwa v0, v0 src0_sel:BYTE_2", type),
                              fmt::format("v_cvt_pk_f32_{}_sdwa v[0:1], v0 src0_sel:WORD_1", type)});
    for (u32 bits = 0; bits < 256; ++bits) {
      const LaneInputs inputs = {.src = {bits << 16 | (255 - bits) << 24 | 0x1234}};
      EXPECT_EQ(evaluate(forms[0], inputs).value, widened(bits));
      EXPECT_EQ(evaluate(forms[1], inputs).value, widened(bits) | widened(255 - bits) << 32);
    }
  }
}

TEST(Float8, NarrowsToNearestOrStochastically) {
  EdgeValues values;
  for (const std::string type : {"fp8", "bf8"}) {
    const Instruction nearest = plain(fmt::format("v_cvt_pk_{}_f32", type), {.op_sel = 8});
    const Instruction stochastic = plain(fmt::format("v_cvt_sr_{}_f32", type), {.op_sel = 4});
    const APFloat largest = APFloat::getLargest(float8(type));
    for (u32 trial = 0; trial < 1 << 14; ++trial) {
      // All the short fractions from far below the format's range to far above it, and their neighbours.
      const u32 bits =
          trial % 4 == 3 ? values.next(32) : (trial & 1) << 31 | ((100 << 23) + (trial / 4 << 17) + trial % 4 - 1);
      const auto noise = static_cast<u32>(values.any());
      const bool saturates = noise % 2 == 0;
      const auto narrow = [&](const APFloat& value, RoundingMode rounding) -> u64 {
        // APFloat would truncate to the largest value, where the hardware overflows.
        const bool huge = abs(value) >= APFloat(type == "fp8" ? 256.0F : 65536.0F);
        const APFloat result = converted(value, float8(type), huge ? kNearest : rounding);
        if (!result.isNaN() && !huge) return bits_of(result);
        return saturates && !value.isNaN() ? bits_of(value.isNegative() ? -largest : largest) : 0x80;
      };
      const APFloat value = number(APFloat::IEEEsingle(), bits);
      const APFloat noisy = value.isFinite() && std::abs(value.convertToFloat()) < 1e9
                                ? number(APFloat::IEEEsingle(), bits + (noise >> (type == "fp8" ? 12 : 11)))
                                : value;
      const u32 mode = trial % 1024 | (saturates ? kModeF16Saturates : 0);
      ASSERT_EQ(evaluate(nearest, {.src = {0, bits}, .dst = 0x1234'5678, .mode = mode}).value,
                narrow(value, kNearest) << 24 | 0x5678)
          << bits;
      ASSERT_EQ(evaluate(stochastic, {.src = {bits, noise}, .dst = 0x1234'5678, .mode = mode}).value,
                narrow(noisy, RoundingMode::TowardZero) << 8 | 0x1234'0078)
          << bits;
    }
  }
}

// The rules are those of the guide's section on float memory atomics.
TEST(Modes, FloatAtomicsAdd) {
  EdgeValues values;
  for (u32 trial = 0; trial < 4096; ++trial) {
    const u32 mode = trial % 256;
    const u64 old = values.next(32);
    const u64 data = values.next(32);
    const auto sum = [&](const llvm::fltSemantics& semantics, u32 shift, u32 keeps) {
      const auto in = [&](u64 bits) { return flushed(number(semantics, bits >> shift), (keeps & 1) == 0); };
      return bits_of(flushed(in(old) + in(data), (keeps & 2) == 0)) << shift;
    };
    const auto sums = [&](const llvm::fltSemantics& semantics, u32 keeps) {
      return sum(semantics, 0, keeps) | sum(semantics, 16, keeps);
    };
    const auto in_lds = [&](Opcode op) { return op->memory.combine_in_lds(old, data, 0, mode); };
    const auto in_memory = [&](Opcode op) { return op->memory.combine(old, data, 0); };
    ASSERT_EQ(in_lds("ds_add_f32"_op), sum(APFloat::IEEEsingle(), 0, mode >> 4));
    ASSERT_EQ(in_lds("ds_pk_add_f16"_op), sums(APFloat::IEEEhalf(), mode >> 6));
    ASSERT_EQ(in_lds("ds_pk_add_bf16"_op), sums(APFloat::BFloat(), mode >> 6));
    ASSERT_EQ(in_memory("global_atomic_add_f32"_op), sum(APFloat::IEEEsingle(), 0, 0));
    ASSERT_EQ(in_memory("global_atomic_add_f64"_op), sum(APFloat::IEEEdouble(), 0, 3));
    ASSERT_EQ(in_memory("global_atomic_pk_add_f16"_op), sums(APFloat::IEEEhalf(), 3));
    ASSERT_EQ(in_memory("global_atomic_pk_add_bf16"_op), sums(APFloat::BFloat(), 3));
  }
}

TEST(Modes, FloatAtomicsCompare) {
  const auto flushing = [](Opcode op, u64 old, u64 data, u64 data2 = 0) {
    return op->memory.combine_in_lds(old, data, data2, 0);
  };
  EXPECT_EQ("ds_max_f32"_op->memory.combine(1, 2, 0), 2);
  EXPECT_EQ(flushing("ds_max_f32"_op, 1, 2), 1);            // They compare equal, and the winner is not flushed.
  EXPECT_EQ(flushing("ds_max_f32"_op, 0xBF80'0000, 2), 2);  //
  EXPECT_EQ(flushing("ds_cmpst_f32"_op, 1, 2, 0x3F80'0000), 0x3F80'0000);
  EXPECT_EQ(flushing("ds_cmpst_f64"_op, 0, 0, 5), 0);
  EXPECT_EQ("ds_min_f32"_op->memory.combine(0x7FC0'0000, 5, 0), 5);
  EXPECT_EQ("global_atomic_min_f64"_op->memory.combine(5, 0x7FF0'0000'0000'0001, 0), 0x7FF8'0000'0000'0000);
}

TEST(BufferFormats, ConvertBothWays) {
  using Words = BufferFormat::Words;
  const auto floats = [](std::array<f32, 4> values) { return std::bit_cast<Words>(values); };
  const auto format = [](const std::string& data, const std::string& type) {
    return BufferFormat(parse({fmt::format(
        "tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}]", data, type)})[0]
                            .modifiers.format);
  };
  const auto expect_both = [&](const BufferFormat& each, Words element, Words components) {
    EXPECT_EQ(each.unpack(element), components) << each.text();
    EXPECT_EQ(each.pack(components), element) << each.text();
  };
  expect_both(format("8_8_8_8", "UNORM"), {0xFF33'0000}, floats({0, 0, 0.2F, 1}));
  expect_both(format("16_16_16_16", "FLOAT"), {0xC000'3C00, 0x0001}, floats({1, -2, 0x1p-24F, 0}));
  expect_both(format("2_10_10_10", "SSCALED"), {0x8000'07FF}, floats({-1, 1, 0, -2}));
  expect_both(format("10_10_10_2", "UINT"), {0xFFC0'0007}, {3, 1, 0, 1023});
  expect_both(format("10_11_11", "FLOAT"), {0x3C0 | 0x400 << 11 | 0x1D0U << 22}, floats({1, 2, 0.75F, 0}));
  expect_both(format("32_32_32", "SINT"), {1, ~0U, 3}, {1, ~0U, 3});
  EXPECT_EQ(format("8_8_8_8", "SNORM").pack(floats({-5, 5, 0.5F, NAN})), Words{0x0040'7F81});
  EXPECT_EQ(format("8_8", "SINT").pack({-200U, 200}), Words{0x7F80});
}

}  // namespace
}  // namespace lanewise::isa
