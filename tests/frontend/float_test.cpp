// Division, square root, conversions and transcendentals, imported and expanded, against the host's arithmetic.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "isa/half.h"
#include "tests/frontend/harness.h"

namespace lanewise::codegen {
namespace {

struct Mode {
  const char* name;  // In the device library's functions.
  int host;
  isa::Rounding device;
  u32 llvm;
};

constexpr Mode kModes[] = {{"rte", FE_TONEAREST, isa::Rounding::NearestEven, 1},
                           {"rtp", FE_UPWARD, isa::Rounding::Up, 2},
                           {"rtn", FE_DOWNWARD, isa::Rounding::Down, 3},
                           {"rtz", FE_TOWARDZERO, isa::Rounding::TowardZero, 0}};

const char* type_name(u32 bits) { return bits == 16 ? "half" : bits == 32 ? "float" : "double"; }

f64 number_of(u64 value, u32 bits) {
  return bits == 16   ? isa::half_to_double(value)
         : bits == 32 ? std::bit_cast<f32>(static_cast<u32>(value))
                      : std::bit_cast<f64>(value);
}

// A long double holds any 64-bit integer exactly.
u64 rounded(const std::function<long double()>& exact, u32 bits, const Mode& mode) {
  std::fesetround(mode.host);
  const volatile long double value = exact();
  const volatile u64 result = bits == 16   ? isa::double_to_half(static_cast<f64>(value), mode.device)
                              : bits == 32 ? std::bit_cast<u32>(static_cast<f32>(value))
                                           : std::bit_cast<u64>(static_cast<f64>(value));
  std::fesetround(FE_TONEAREST);
  return result;
}

bool is_same(u64 a, u64 b, u32 bits) {
  return a == b || (std::isnan(number_of(a, bits)) && std::isnan(number_of(b, bits)));
}

// Zeros, denormals, infinities, NaNs, small whole numbers and random bits.
std::vector<u64> sample_floats(u32 bits, u32 count, u64 seed) {
  std::vector<u64> samples = sample_integers(bits, count, seed);
  const std::vector<u64> picks = sample_integers(12, count, seed + 1);
  for (size_t i = 0; i < count; ++i) {
    const f64 whole = picks[i] % 16 == 0 ? INFINITY : static_cast<f64>(picks[i] % 50);
    if ((picks[i] / 16 + i) % 3 == 0)
      samples[i] = rounded([&] { return i % 2 == 0 ? whole : -whole; }, bits, kModes[0]);
  }
  return samples;
}

// `body` defines %r from %a and %b.
Imported define(std::string_view result, std::string_view operand, std::string_view body, std::string_view rest = "") {
  return Imported(text("f.ll", fmt::format("define {0} @f({1} %a, {1} %b) #0 {{\n{2}\nret {0} %r\n}}\n{3}", result,
                                           operand, body, rest)));
}

void check_division_and_root(Imported& divide, Imported& root, u32 bits, const Mode& mode, bool flushes = false) {
  const auto flushed = [&](u64 x) { return flushes && std::fabs(number_of(x, bits)) < 0x1p-126 ? x & 0x80000000 : x; };
  const std::vector<u64> samples = sample_floats(bits, 3000, bits);
  for (size_t i = 0; i + 1 < samples.size(); ++i) {
    const volatile f64 a = number_of(flushed(samples[i]), bits);
    const volatile f64 b = number_of(flushed(samples[i + 1]), bits);
    const u64 quotient = flushed(rounded([&] { return a / b; }, bits, mode));
    ASSERT_PRED3(is_same, divide.call("f", {samples[i], samples[i + 1]}), quotient, bits)
        << a << " / " << b << " " << mode.name;
    ASSERT_PRED3(is_same, root.call("f", {samples[i], 0}), rounded([&] { return std::sqrt(a); }, bits, mode), bits)
        << "sqrt " << a << " " << mode.name;
  }
}

void check_library_functions(u32 bits, const Mode& mode, bool flushes) {
  const char* type = type_name(bits);
  const std::string attributes =
      flushes ? R"(attributes #0 = {"denormal-fp-math-f32"="preserve-sign,preserve-sign"})" : "";
  const auto through = [&](const char* name, const std::string& arguments) {
    const std::string function = fmt::format("{} @__ocml_{}_{}_f{}({})", type, name, mode.name, bits, arguments);
    return define(type, type, "%r = call " + function, fmt::format("declare {}\n{}", function, attributes));
  };
  const bool is_plain = mode.host == FE_TONEAREST;
  Imported divide = is_plain ? define(type, type, fmt::format("%r = fdiv {} %a, %b", type), attributes)
                             : through("div", fmt::format("{0} %a, {0} %b", type));
  Imported root = is_plain
                      ? define(type, type, fmt::format("%r = call {0} @llvm.sqrt.f{1}({0} %a)", type, bits), attributes)
                      : through("sqrt", fmt::format("{} %a", type));
  check_division_and_root(divide, root, bits, mode, flushes);
}

TEST(Floats, DivisionAndSquareRootRoundCorrectly) {
  for (const u32 bits : {16, 32, 64}) {
    for (const Mode& mode : kModes) check_library_functions(bits, mode, false);
  }
}

TEST(Floats, DivisionAndSquareRootRoundCorrectlyWithDenormalsFlushed) {
  for (const Mode& mode : kModes) check_library_functions(32, mode, true);
}

TEST(Floats, DivisionAndSquareRootFollowADynamicMode) {
  for (const u32 bits : {32, 64}) {
    for (const Mode& mode : kModes) {
      const char* type = type_name(bits);
      const auto strict = [&](const char* name, const std::string& arguments) {
        return define(
            type, type,
            fmt::format("call void @llvm.set.rounding(i32 {})\n%r = call {} @llvm.experimental.constrained.{}.f{}({}, "
                        "metadata !\"round.dynamic\", metadata !\"fpexcept.ignore\") #0",
                        mode.llvm, type, name, bits, arguments),
            "attributes #0 = {strictfp}");
      };
      Imported divide = strict("fdiv", fmt::format("{0} %a, {0} %b", type));
      Imported root = strict("sqrt", fmt::format("{} %a", type));
      check_division_and_root(divide, root, bits, mode);
    }
  }
}

TEST(Floats, ConversionsToFloatRoundOnce) {
  for (const u32 bits : {16, 32, 64}) {
    for (const Mode& mode : kModes) {
      for (const std::string_view from : {"s64", "u64", "s32", "f64"}) {
        if (from == "f64" && bits == 64) continue;
        const std::string operand = from == "f64" ? "double" : fmt::format("i{}", from.substr(1));
        const std::string function =
            fmt::format("{} @__ocml_cvt{}_f{}_{}({} %a)", type_name(bits), mode.name, bits, from, operand);
        const char* cast = from == "f64" ? "fptrunc" : from == "u64" ? "uitofp" : "sitofp";
        Imported program =
            mode.host == FE_TONEAREST
                ? define(type_name(bits), operand, fmt::format("%r = {} {} %a to {}", cast, operand, type_name(bits)))
                : define(type_name(bits), operand, "%r = call " + function, "declare " + function);
        for (u64 x : sample_integers(64, 1000, 3)) {
          // Just beside a tie between two halves.
          if (from == "f64" && x % 4 != 0)
            x = std::bit_cast<u64>((number_of(x >> 8, 16) + number_of((x >> 8) + 1, 16)) / 2) + x % 4 - 2;
          const auto exact = [&]() -> long double {
            if (from == "f64") return std::bit_cast<f64>(x);
            return from == "u64" ? static_cast<long double>(x) : sign_extend(x, from == "s32" ? 32 : 64);
          };
          ASSERT_PRED3(is_same, program.call("f", {x, 0}), rounded(exact, bits, mode), bits)
              << from << " " << x << " " << mode.name;
        }
      }
    }
  }
}

TEST(Floats, ConversionsToIntegersTruncateAndSaturate) {
  for (const u32 bits : {16, 32, 64}) {
    for (const u32 width : {8, 64}) {
      for (const bool is_signed : {false, true}) {
        const std::string result = fmt::format("i{}", width);
        Imported program = define(result, type_name(bits),
                                  fmt::format("%r = call {0} @llvm.fpto{1}i.sat.{0}.f{2}({3} %a)", result,
                                              is_signed ? 's' : 'u', bits, type_name(bits)));
        std::vector<u64> samples = sample_floats(bits, 300, 4);
        for (const i64 x : sample_integers(64, 300, 5))
          samples.push_back(rounded([&] { return x / 1.5L; }, bits, kModes[0]));
        const long double highest = low_bits(width - (is_signed ? 1 : 0));
        for (const u64 x : samples) {
          const long double value =
              std::isnan(number_of(x, bits))
                  ? 0
                  : std::clamp<long double>(number_of(x, bits), is_signed ? -highest - 1 : 0, highest);
          const u64 expected = is_signed ? static_cast<u64>(static_cast<i64>(value)) : static_cast<u64>(value);
          ASSERT_EQ(program.call("f", {x, 0}), expected & low_bits(width)) << number_of(x, bits);
        }
      }
    }
  }
}

struct Approximation {
  const char* code;
  f64 (*exact)(f64, f64);
  u32 ulps;
};

TEST(Floats, ApproximationsStayWithinTheirBounds) {
  const Approximation approximations[] = {
      {"fdiv float %a, %b, !fpmath !0", [](f64 a, f64 b) { return a / b; }, 2},
      {"fdiv float 1.0, %a, !fpmath !0", [](f64 a, f64) { return 1 / a; }, 2},
      {"call float @llvm.sqrt.f32(float %a), !fpmath !0", [](f64 a, f64) { return std::sqrt(a); }, 1},
      {"call float @llvm.exp.f32(float %a)", [](f64 a, f64) { return std::exp(a); }, 1},
      {"call float @llvm.exp2.f32(float %a)", [](f64 a, f64) { return std::exp2(a); }, 1},
      {"call float @llvm.exp10.f32(float %a)", [](f64 a, f64) { return std::pow(10, a); }, 1},
      {"call float @llvm.log.f32(float %a)", [](f64 a, f64) { return std::log(a); }, 2},
      {"call float @llvm.log2.f32(float %a)", [](f64 a, f64) { return std::log2(a); }, 1},
      {"call float @llvm.log10.f32(float %a)", [](f64 a, f64) { return std::log10(a); }, 2},
      {"call float @llvm.round.f32(float %a)", [](f64 a, f64) { return std::round(a); }, 0},
      {"call float @llvm.copysign.f32(float %a, float %b)", [](f64 a, f64 b) { return std::copysign(a, b); }, 0},
  };
  std::vector<u64> samples = sample_floats(32, 500, 6);
  for (int i = -300; i < 300; ++i) samples.push_back(std::bit_cast<u32>(static_cast<f32>(i) / 2));
  for (const Approximation& each : approximations) {
    Imported program = define("float", "float", fmt::format("%r = {}", each.code), "!0 = !{float 2.5}");
    for (size_t i = 0; i + 1 < samples.size(); ++i) {
      const f64 a = number_of(samples[i], 32);
      const i64 expected = std::bit_cast<u32>(static_cast<f32>(each.exact(a, number_of(samples[i + 1], 32))));
      const i64 got = program.call("f", {samples[i], samples[i + 1]});
      ASSERT_TRUE(is_same(got, expected, 32) || std::abs(got - expected) <= each.ulps)
          << each.code << " of " << a << " gave " << number_of(got, 32);
    }
  }
}

// The limits are the vector instructions of llc 19 at -O3 for the same function, less those that only make constants.
TEST(Floats, SequencesAreNoLongerThanLlcs) {
  const std::tuple<const char*, const char*, const char*, u32> sequences[] = {
      {"float", "float", "fdiv float %a, %b", 11},
      {"double", "double", "fdiv double %a, %b", 11},
      {"float", "float", "fdiv float %a, %b, !fpmath !0", 8},
      {"float", "float", "call float @llvm.sqrt.f32(float %a)", 16},
      {"double", "double", "call double @llvm.sqrt.f64(double %a)", 19},
      {"float", "float", "call float @llvm.exp.f32(float %a)", 13},
      {"float", "float", "call float @llvm.log.f32(float %a)", 12},
      {"i32", "i32", "udiv i32 %a, %b", 19},
      {"i32", "i32", "sdiv i32 %a, %b", 27},
      {"float", "i64", "uitofp i64 %a to float", 8},
      {"float", "i64", "sitofp i64 %a to float", 12},
      {"double", "i64", "sitofp i64 %a to double", 4},
      {"i64", "float", "fptoui float %a to i64", 6},
      {"i64", "float", "fptosi float %a to i64", 11},
  };
  for (const auto& [result, operand, code, most] : sequences) {
    EXPECT_LE(define(result, operand, fmt::format("%r = {}", code), "!0 = !{float 2.5}").arithmetic_count("f"), most)
        << code;
  }
}

}  // namespace
}  // namespace lanewise::codegen
