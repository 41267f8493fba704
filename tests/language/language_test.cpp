// What clang 19 can produce, through the whole backend and on to the model. Expected values come from llc's code, from
// host code and from the OpenCL specification.
#include <bit>
#include <cmath>
#include <iterator>
#include <span>
#include <sstream>

#include "tests/language/kernels/calls.h"
#include "tests/language/support.h"

namespace lanewise::language {
namespace {

using runtime::error_from;
using testing::AllOf;
using testing::HasSubstr;

std::string printed(Program& program, const std::string& kernel, u32 items) {
  testing::internal::CaptureStdout();
  const std::string error = error_from([&] { program.run(kernel, items, {3}); });
  std::string text = testing::internal::GetCapturedStdout();
  EXPECT_EQ(error, "no error");
  return text;
}

TEST(Printf, HasEveryFormatOfOpenCl) {
  for (const Settings& settings : {kOwn, kSmallest, kLlvm}) {
    Program program("print.cl", settings);
    EXPECT_EQ(printed(program, "formats", 1),
              "-3 +3 4294967293 010 0xff 000000FF\n"
              "-1 65533 -3298534883328 fffffffffffffffd\n"
              "1.500000 3.00e+10 3e-05    INF 0x1.8p+1 3.000000\n"
              "d\\  four|ab  |cu yes 100%\n"
              "-3,3 0x3,0xffff,0x10 3,-3,0,7 18446744073709551615,3\n"
              "1.00,2.00,3.00,4.00 3,0.5 3.0,1.5,2.0\n"
              "3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3 -3,-3,-3,-3,-3,-3,-3,-3\n"
              ":;\"\n");
    std::istringstream text(printed(program, "every_item", 200));
    std::vector<int> expected;
    for (int id = 0; id < 200; id += 2) expected.push_back(id);
    EXPECT_THAT(std::vector<int>(std::istream_iterator<int>(text), {}), testing::UnorderedElementsAreArray(expected));
  }
}

TEST(Printf, AFormatThatCannotWorkIsRefusedAtItsLine) {
  EXPECT_THAT(refusal(R"(printf("%d %d", 1);)"), HasSubstr("k.cl:2: printf has no argument for %d"));
  EXPECT_THAT(refusal(R"(printf("%s", 1);)"), HasSubstr("k.cl:2: the argument of printf does not suit %s"));
  EXPECT_THAT(refusal(R"(printf("%v4hld", (int2)1);)"), HasSubstr("does not suit %v4hld"));
  EXPECT_THAT(refusal(R"(printf("%n", x);)"), HasSubstr("printf has no conversion %n"));
  EXPECT_THAT(refusal(R"(printf(*x ? "a" : "b");)"), HasSubstr("must be known when the kernel is compiled"));
}

TEST(Calls, GiveWhatTheHostGives) {
  const std::pair<std::string, Operation> functions[] = {{"through_a_table", through_a_table},
                                                         {"virtual_calls", virtual_calls},
                                                         {"several_bases", several_bases},
                                                         {"computed_goto", computed_goto},
                                                         {"recursion_through_pointers", recursion_through_pointers},
                                                         {"many_arguments_and_results", many_arguments_and_results},
                                                         {"arrays_of_variable_size", arrays_of_variable_size}};
  for (const Settings& settings : {kOwn, kSmallest, Settings{"cu.wave_size=16"}}) {
    Program program("calls.hip", settings);
    for (const auto& [name, function] : functions) {
      const Words out = program.run(name + "_kernel");
      for (u32 id = 0; id < kItems; ++id) {
        ASSERT_EQ(out[id * kWordsPerItem], function(input()[id], input()[kItems + id]))
            << name << " with " << settings.back() << ", item " << id;
      }
    }
    EXPECT_EQ(program.run("bfloat_class", 1, {6})[0], 21);
  }
}

TEST(Hip, VariablesMayStartAsPackedBooleansOrAsNumbersInPointers) {
  const Words out = Program("calls.hip", kOwn).run("initial_values", 1);
  EXPECT_THAT(std::span(out).first(4), testing::ElementsAre(0x205, 0, 0xFFFFFFFB, 0xFFFFFFFF));
}

TEST(Hip, CoordinatesArePlainNumbers) {
  Program program("calls.hip", kOwn);
  EXPECT_EQ(printed(program, "coordinates", 7), "2 0 1 7 4\n5 -1 9 5\n");
}

TEST(Calls, MayBeVariadic) { EXPECT_EQ(Program("variadic.ll", kSmallest).run("k", 1, {7})[0], 72); }

TEST(Calls, TheStackIsAsLargeAsItsKeySays) {
  Program small("calls.hip", kOwn);
  EXPECT_THAT(error_from([&] { small.run("recurses", 1, {3000}); }), HasSubstr("bytes of stack"));
  EXPECT_THAT(error_from([] { Program("calls.hip", kOwn).run("allocates", 1, {3000}); }),
              AllOf(HasSubstr("calls.h:"), HasSubstr("codegen.stack_bytes")));
  Program large("calls.hip", {"codegen.stack_bytes=50000"});
  EXPECT_EQ(large.run("recurses", 1, {3000})[0], chain(3000));
  EXPECT_EQ(large.run("allocates", 1, {3000})[0], sum_of_array(3000, 1));
}

TEST(Assert, GivesItsMessageAndLine) {
  for (const bool is_timed : {false, true}) {
    Program program("calls.hip", kOwn, is_timed);
    EXPECT_EQ(program.run("asserts", 2, {1, 2})[1], 1);
    EXPECT_THAT(
        error_from([&] { program.run("asserts", 2, {1, 107}); }),
        AllOf(HasSubstr("calls.hip:"), HasSubstr("assertion `in[threadIdx.x] % 100 != 7' failed in void asserts")));
  }
}

// A long double holds every operand here exactly.
u32 to_bfloat(long double value) {
  if (std::isfinite(value) && value != 0) {
    const int last_place = std::max(std::ilogb(value), -126) - 7;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  }
  return std::bit_cast<u32>(static_cast<f32>(value)) >> 16;
}

long double from_bfloat(u32 bits) { return std::bit_cast<f32>(bits << 16); }
u32 one_nan(u32 bits) { return (bits & 0x7FFF) > 0x7F80 ? 0x7FC0 : bits; }

TEST(Bfloat, RoundsEachOperationOnce) {
  Words in = input();
  for (u32 id = 0; id < kItems / 2; ++id) in[kItems + id] = in[id] ^ (in[kItems + id] & 0x81FF);  // Of like size.
  std::ranges::copy(Words{0, 0x8000, 0x7F80, 0x7F7F, 0x7F81, 1, 0x807F}, in.begin());
  for (const Settings& settings : {kOwn, kSmallest}) {
    const Words out = Program("bfloat.cl", settings).run("arithmetic", kItems, in);
    for (u32 id = 0; id < kItems; ++id) {
      const long double a = from_bfloat(in[id]), b = from_bfloat(in[kItems + id]);
      const u32* got = &out[id * kWordsPerItem];
      const auto whole = static_cast<i32>(from_bfloat(in[id] & 0xC7FF));
      EXPECT_THAT((Words{one_nan(got[0]), one_nan(got[1]), one_nan(got[2]), got[3], one_nan(got[4]), got[5], got[6],
                         got[7], one_nan(got[8])}),
                  testing::ElementsAre(one_nan(to_bfloat(a + b)), one_nan(to_bfloat(a - b)), one_nan(to_bfloat(a * b)),
                                       (in[id] & 0xFFFF) | 0x8000, one_nan(to_bfloat(std::sqrt(a))), a < b, whole,
                                       in[id] << 16, one_nan(to_bfloat(0 + a + b))))
          << "item " << id;
    }
  }
}

TEST(Bfloat, ConversionsRoundOnceEvenNextToATie) {
  Words in = input();
  for (u32 id = 0; id < 96; ++id) {
    const u64 tie = id < 32 ? 0x3FF0'1000'0000'0000 + (u64{id} << 45) : u64{0x101 + 2 * (id & 7)} << (id / 2 + 7);
    const u64 near = (id % 5 == 0 ? -tie : tie) + id % 3 - 1;
    in[id] = near;
    in[kItems + id] = near >> 32;
  }
  const Words out = Program("bfloat.cl", kOwn).run("conversions", kItems, in);
  for (u32 id = 0; id < kItems; ++id) {
    const u32 x = in[id];
    const u64 wide = u64{in[kItems + id]} << 32 | x;
    const u32* got = &out[id * kWordsPerItem];
    EXPECT_THAT((Words{one_nan(got[0]), one_nan(got[1]), got[2], got[3], got[4], got[5]}),
                testing::ElementsAre(one_nan(to_bfloat(std::bit_cast<f32>(x))),
                                     one_nan(to_bfloat(std::bit_cast<f64>(wide))), to_bfloat(static_cast<i32>(x)),
                                     to_bfloat(x), to_bfloat(static_cast<i64>(wide)), to_bfloat(wide)))
        << "item " << id;
  }
}

TEST(Math, BuiltInsWithoutAnInstructionComeFromTheLibrary) {
  const Words out = Program(R"(double __ocml_native_sin_f64(double);
    kernel void k(global double* out, global const uint* in) {
      const double d = in[0] / 4.0;
      const float f = d;
      out[0] = __builtin_exp(d); out[1] = __builtin_fmod(d * 1e15, 0.7); out[2] = __builtin_powi(d, in[0]);
      out[3] = __builtin_tgamma(d); out[4] = __builtin_powf(-f, in[0]); out[5] = __builtin_tanf(f);
      out[6] = __builtin_erff(f); out[7] = __builtin_elementwise_log((double2)(1, d)).y;
      out[8] = __ocml_native_sin_f64(d);
    })",
                            kOwn)
                        .run("k", 1, {7});
  const f64 expected[] = {std::exp(1.75),    std::fmod(1.75e15, 0.7), std::pow(1.75, 7),
                          std::tgamma(1.75), std::pow(-1.75, 7),      std::tan(1.75),
                          std::erf(1.75),    std::log(1.75),          std::sin(1.75)};
  for (size_t i = 0; i < std::size(expected); ++i) {
    EXPECT_NEAR(std::bit_cast<f64>(u64{out[2 * i + 1]} << 32 | out[2 * i]) / expected[i], 1, 1e-6) << i;
  }
}

// 32 accumulators, their copy and two factors are the most that one instruction needs.
TEST(Matrix, EveryBuiltInGivesWhatLlcGives) {
  expect_same_as_llvm("matrix.cl", {kOwn, {"codegen.verify=true", "codegen.max_sgprs=24", "codegen.max_vgprs=40"}});
}

// A matrix instruction ignores EXEC, so the first wave must really jump over it. In llc 19's code it does not.
TEST(Matrix, AnArmThatAWaveSkipsLeavesItsRegistersAlone) {
  const Words out = Program(R"(kernel void k(global int4* out, global int* in) {
      const int id = get_local_id(0), factor = in[0];
      int4 sum = id;
      if (id >= 64) sum = __builtin_amdgcn_mfma_i32_4x4x4i8(factor, factor, sum, 0, 0, 0);
      out[id] = sum;
    })",
                            kOwn)
                        .run("k", kItems, {0x01020304});
  for (u32 word = 0; word < 4 * kItems; ++word) ASSERT_EQ(out[word], word / 4 + (word / 4 < 64 ? 0 : 30)) << word;
}

TEST(Matrix, IsRefusedWhereItCannotRun) {
  const std::string statement =
      "*(global int16*)x = __builtin_amdgcn_mfma_i32_16x16x4i8(1, 2, *(global int16*)x, 0, 0, 0);";
  EXPECT_THAT(refusal(statement, {"cu.wave_size=32"}), HasSubstr("k.cl:2: v_mfma_i32_16x16x4_4b_i8 needs waves of 64"));
  EXPECT_THAT(refusal(statement, kSmallest), HasSubstr("raise codegen.max_vgprs"));
}

TEST(BuiltIns, GiveWhatLlcGives) { expect_same_as_llvm("builtins.cl"); }

TEST(BuiltIns, AnAtomicOnADoubleRefusesAFloat) {
  EXPECT_THAT(refusal("__builtin_amdgcn_global_atomic_fmax_f64((global double*)x, 1.0f);"),
              HasSubstr("k.cl:2: an atomic whose operand is not of its result's type"));
}

// llc 19 crashes on this kernel.
TEST(BuiltIns, ALoadStraightToLdsIsWaitedFor) {
  const Words out = Program(R"(kernel void k(global uint* out, global uint* in) {
      local uint rows[128];
      const uint id = get_local_id(0);
      __builtin_amdgcn_global_load_lds(in + 3 * id, rows + (id & 64), 4, 0, 0);
      out[id] = rows[id ^ 1];
    })",
                            kSmallest)
                        .run("k");
  for (size_t id = 0; id < kItems; ++id) ASSERT_EQ(out[id], input()[3 * (id ^ 1)]) << id;
}

TEST(Assembly, GivesWhatLlcGives) { expect_same_as_llvm("assembly.cl"); }

// The run checks the waits, and the verifier the hazards and MODE.
TEST(Assembly, GetsItsWaitsItsPaddingAndTheDefaultMode) {
  const Words out = Program(R"(float __ocml_add_rtp_f32(float, float);
    kernel void k(global float* out, global const float* in) {
      float loaded, sum;
      __asm volatile("global_load_dword %0, %1, off" : "=v"(loaded) : "v"(in));
      const float up = __ocml_add_rtp_f32(loaded, 0x1p-30f);
      __asm volatile("v_add_f32 %0, %1, %2\n v_mov_b32_dpp %0, %0 quad_perm:[0,0,0,0]" : "=v"(sum) : "v"(up), "v"(0x1p-30f));
      out[0] = sum;
      __asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\n v_add_f32 %0, %0, %1" : "+v"(sum) : "v"(0x1p-30f));
      out[1] = sum;
    })",
                            kOwn)
                        .run("k", 1, {0x3F800000});
  EXPECT_EQ(out[0], 0x3F800001);
  EXPECT_EQ(out[1], 0x3F800002);
}

TEST(Assembly, MayOverwriteTheRegistersOfTheCallingConvention) {
  const Words out = Program(R"(__attribute__((noinline)) uint overwrite(uint x) {
      volatile uint on_stack[2] = {x, 5};
      uint doubled;
      __asm volatile("s_add_u32 s0, s0, s0\n s_mov_b64 s[2:3], 0\n v_mov_b32 v0, 0\n v_mov_b32 v1, 0"
                     : "={s0}"(doubled) : "{s0}"(x) : "s2", "s3", "v0", "v1", "scc");
      return doubled + on_stack[x & 1];
    }
    kernel void k(global uint* out, global uint* in) { *out = overwrite(overwrite(*in)) + *in; })",
                            kSmallest)
                        .run("k", 1, {101});
  EXPECT_EQ(out[0], (101 * 2 + 5) * 2 + 5 + 101);
}

TEST(Assembly, ANamedRegisterKeepsItsValueAcrossACall) {
  const Words out = Program(R"(__attribute__((noinline)) void overwrite() {
      __asm volatile("s_mov_b32 s9, 0\n v_mov_b32 v9, 0" ::: "s9", "v9");
    }
    kernel void k(global uint* out, global uint* in) {
      __asm volatile("s_mov_b32 s9, 30\n v_mov_b32 v9, 4" ::: "s9", "v9");
      overwrite();
      __asm volatile("v_add_u32 %0, s9, v9" : "=v"(*out));
    })",
                            kSmallest)
                        .run("k", 1);
  EXPECT_EQ(out[0], 34);
}

TEST(Assembly, AClobberCountsEvenWithoutText) {
  const Program program(R"(kernel void k() { __asm volatile("" ::: "v61", "a2", "s50", "vcc"); })", kOwn);
  EXPECT_EQ(program.kernel("k").vgprs, 64 + 3);
  EXPECT_EQ(program.kernel("k").sgprs, 51);
}

TEST(Assembly, ErrorsNameTheLine) {
  EXPECT_THAT(refusal(R"(__asm volatile("v_nop\n v_nonsense v0");)"),
              AllOf(HasSubstr("k.cl:2: in inline assembly: invalid instruction"), HasSubstr("v_nonsense v0")));
  EXPECT_THAT(refusal(R"(__asm volatile("s_branch elsewhere");)"),
              AllOf(HasSubstr("k.cl:2: "), HasSubstr("elsewhere")));
  EXPECT_THAT(refusal(R"(__asm volatile("s_mov_b32 s0, outside");)"),
              HasSubstr("k.cl:2: inline assembly that refers to a symbol"));
  EXPECT_THAT(refusal(R"(__asm volatile("s_branch 100");)"), HasSubstr("k.cl:2: in inline assembly: s_branch leaves"));
  EXPECT_THAT(refusal(R"(__asm volatile("s_setpc_b64 s[0:1]");)"), HasSubstr("s_setpc_b64 leaves the statement"));
  EXPECT_THAT(refusal(R"(__asm volatile("v_nop" :: "m"(*x));)"),
              HasSubstr("k.cl:2: inline assembly with an operand in memory"));
  EXPECT_THAT(refusal(R"(__asm volatile("v_nop" ::: "v20");)", kSmallest), HasSubstr("inline assembly need 21"));
  EXPECT_THAT(refusal(R"(__asm("v_readlane_b32 %0, %1, 40" : "=s"(*x) : "v"(*x));)", {"cu.wave_size=32"}),
              HasSubstr("is written for waves of 64 lanes"));
}

}  // namespace
}  // namespace lanewise::language
