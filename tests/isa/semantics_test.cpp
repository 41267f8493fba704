// Single instructions on edge values, against hand arithmetic.
#include "isa/semantics.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>

#include "tests/isa/llvm_mc.h"

namespace lanewise::isa {
namespace {

constexpr u64 f(f32 value) { return std::bit_cast<u32>(value); }
constexpr u64 d(f64 value) { return std::bit_cast<u64>(value); }

constexpr u64 kOnes = 0xFFFFFFFF;
constexpr u64 kMin = 0x80000000;
constexpr u64 kInf = 0x7F800000;
constexpr u64 kNan = 0x7FC00000;
constexpr u64 kSignalling = 0x7F800001;
constexpr u32 kFlushing = kModeDx10Clamp | kModeIeee;

struct Case {
  const char* text;
  LaneInputs inputs;
  u64 value;
  std::optional<bool> flag;
};

void check(std::initializer_list<Case> cases) {
  std::vector<std::string> lines;
  for (const Case& one : cases) lines.emplace_back(one.text);
  const std::vector<Instruction> instructions = parse(lines);
  const Instruction* instruction = instructions.data();
  for (const Case& one : cases) {
    const LaneResult result = evaluate(*instruction++, one.inputs);
    const std::string context = fmt::format("{} of {:#x} gave {:#x}", one.text, one.inputs.src[0], result.value);
    EXPECT_EQ(result.value, one.value) << context;
    EXPECT_EQ(result.flag, one.flag.value_or(result.flag)) << context;
  }
}

TEST(Semantics, ScalarArithmeticSetsScc) {
  check({
      {"s_add_u32 s0, s1, s2", {{kOnes, 2}}, 1, true},
      {"s_add_i32 s0, s1, s2", {{kOnes, 2}}, 1, false},
      {"s_add_i32 s0, s1, s2", {{kMin - 1, 1}}, kMin, true},
      {"s_sub_i32 s0, s1, s2", {{kMin, 1}}, kMin - 1, true},
      {"s_sub_u32 s0, s1, s2", {{1, 2}}, kOnes, true},
      {"s_addc_u32 s0, s1, s2", {.src = {kOnes, 0}, .flag = true}, 0, true},
      {"s_subb_u32 s0, s1, s2", {.src = {5, kOnes}, .flag = true}, 5, true},
      {"s_min_i32 s0, s1, s2", {{kOnes, 1}}, kOnes, true},
      {"s_min_u32 s0, s1, s2", {{kOnes, 1}}, 1, false},
      {"s_absdiff_i32 s0, s1, s2", {{kMin, 1}}, kMin - 1, true},
      {"s_abs_i32 s0, s1", {{kMin}}, kMin, true},
      {"s_mul_hi_i32 s0, s1, s2", {{kOnes, 2}}, kOnes},
      {"s_mul_hi_u32 s0, s1, s2", {{kOnes, kOnes}}, kOnes - 1},
      {"s_lshl2_add_u32 s0, s1, s2", {{0x40000001, 3}}, 7, true},
      {"s_cselect_b64 s[0:1], s[2:3], s[4:5]", {.src = {~u64{0}, 2}, .flag = true}, ~u64{0}},
      {"s_cmov_b32 s0, s1", {.src = {1}, .dst = 9}, 9},
      {"s_movk_i32 s0, 0xfffe", {}, kOnes - 1},
      {"s_addk_i32 s0, 0xffff", {.dst = kMin}, kMin - 1, true},
      {"s_mulk_i32 s0, 0xfffd", {.dst = 2}, kOnes - 5},
      {"s_cmpk_lt_u32 s0, 0x8000", {{0x9000}}, 0, false},
      {"s_cmpk_gt_i32 s0, 0x8000", {{0}}, 1, true},
      {"s_cmp_lg_u64 s[0:1], s[2:3]", {{u64{1} << 40, 0}}, 1, true},
  });
}

TEST(Semantics, ScalarBits) {
  check({
      {"s_andn2_b32 s0, s1, s2", {{0b0110, 0b1110}}, 0, false},
      {"s_not_b32 s0, s1", {{kOnes}}, 0, false},
      {"s_lshl_b64 s[0:1], s[2:3], s4", {{3, 127}}, u64{1} << 63, true},
      {"s_ashr_i32 s0, s1, s2", {{kMin, 63}}, kOnes, true},
      {"s_bfe_i32 s0, s1, s2", {{0x0A00, 0x40008}}, 0xFFFFFFFA, true},
      {"s_bfe_u32 s0, s1, s2", {{0xF0000000, 0x20001C}}, 15, true},
      {"s_bfe_i64 s[0:1], s[2:3], s4", {{kMin, 0x200000}}, 0xFFFFFFFF80000000, true},
      {"s_bfm_b64 s[0:1], s2, s3", {{4, 32}}, 0xF00000000},
      {"s_brev_b32 s0, s1", {{6}}, 0x60000000},
      {"s_bcnt0_i32_b64 s0, s[2:3]", {{7}}, 61, true},
      {"s_ff1_i32_b64 s0, s[2:3]", {{u64{1} << 40}}, 40},
      {"s_ff0_i32_b32 s0, s1", {{kOnes}}, kOnes},
      {"s_flbit_i32_b64 s0, s[2:3]", {{1}}, 63},
      {"s_flbit_i32 s0, s1", {{0xFFFF3333}}, 16},
      {"s_flbit_i32 s0, s1", {{kOnes}}, kOnes},
      {"s_wqm_b32 s0, s1", {{0x1020}}, 0xF0F0, true},
      {"s_quadmask_b32 s0, s1", {{0x1020}}, 0b1010, true},
      {"s_bitreplicate_b64_b32 s[0:1], s2", {{kMin + 1}}, 0xC000000000000003},
      {"s_bitset0_b64 s[0:1], s2", {.src = {63}, .dst = ~u64{0}}, ~u64{0} >> 1},
      {"s_bitcmp1_b64 s[0:1], s2", {{u64{1} << 33, 33}}, 1, true},
      {"s_pack_lh_b32_b16 s0, s1, s2", {{0x11112222, 0x33334444}}, 0x33332222},
      {"s_andn2_saveexec_b64 s[0:1], s[2:3]", {{0b0011, 0b0101}}, 0b0010, true},
      {"s_andn1_saveexec_b64 s[0:1], s[2:3]", {{0b0011, 0b0101}}, 0b0100, true},
  });
}

TEST(Semantics, VectorIntegers) {
  check({
      {"v_add_u32 v0, v1, v2", {{kOnes, 2}}, 1},
      {"v_add_u32 v0, v1, v2 clamp", {{kOnes, 2}}, kOnes},
      {"v_subrev_u32 v0, v1, v2 clamp", {{3, 2}}, 0},
      {"v_sub_i32 v0, v1, v2 clamp", {{kMin, 1}}, kMin},
      {"v_addc_co_u32 v0, vcc, v1, v2, vcc", {{kOnes, 0, 1}}, 0, true},
      {"v_add_co_u32 v0, vcc, v1, v2 clamp", {{kOnes, 5}}, kOnes, true},
      {"v_subbrev_co_u32 v0, vcc, v1, v2, vcc", {{2, 2, 1}}, kOnes, true},
      {"v_mul_i32_i24 v0, v1, v2", {{0x12FFFFFF, 5}}, kOnes - 4},
      {"v_mul_hi_u32_u24 v0, v1, v2", {{kOnes, 0x800000}}, 0x7FFF},
      {"v_mad_i32_i24 v0, v1, v2, v3 clamp", {{0x800000, 0x7FFFFF, 1}}, kMin},
      {"v_mad_u64_u32 v[0:1], vcc, v2, v3, v[4:5]", {{kOnes, kOnes, u64{1} << 33}}, 1, true},
      {"v_mad_i64_i32 v[0:1], vcc, v2, v3, v[4:5]", {{kOnes, 3, 1}}, ~u64{1}},
      {"v_lshl_add_u64 v[0:1], v[2:3], v4, v[6:7]", {{kMin, 2, 1}}, 0x200000001},
      {"v_lshlrev_b32 v0, v1, v2", {{33, 3}}, 6},
      {"v_ashrrev_i16 v0, v1, v2", {{17, 0x1234FFF0}}, 0xFFF8},
      {"v_ashrrev_i64 v[0:1], v2, v[4:5]", {{63, u64{1} << 63}}, ~u64{0}},
      {"v_bfe_i32 v0, v1, v2, v3", {{0x80, 4, 4}}, kOnes - 7},
      {"v_bfe_u32 v0, v1, v2, v3", {{kOnes, 0, 32}}, 0},
      {"v_bfi_b32 v0, v1, v2, v3", {{0xFF00, 0x1234, 0x5678}}, 0x1278},
      {"v_alignbit_b32 v0, v1, v2, v3", {{0x12345678, 0x9ABCDEF0, 36}}, 0x89ABCDEF},
      {"v_alignbyte_b32 v0, v1, v2, v3", {{0x12345678, 0x9ABCDEF0, 3}}, 0x3456789A},
      {"v_perm_b32 v0, v1, v2, v3", {{0x12345678, 0x9ABC0EF0, 0x07000C0D}}, 0x12F000FF},
      {"v_perm_b32 v0, v1, v2, v3", {{0x12348678, 0x9ABC0EF0, 0x0B0A0908}}, 0x00FFFF00},
      {"v_med3_i32 v0, v1, v2, v3", {{5, kOnes, 2}}, 2},
      {"v_med3_u32 v0, v1, v2, v3", {{5, kOnes, 2}}, 5},
      {"v_sad_u8 v0, v1, v2, v3", {{0x01FF0005, 0x03000001, 1000}}, 1261},
      {"v_msad_u8 v0, v1, v2, v3", {{0x01FF0005, 0x03000001, 1000}}, 1006},
      {"v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7]", {{0x0706050403020100, 0x03020100, 0x10001}}, 0x000C000800050001},
      {"v_lerp_u8 v0, v1, v2, v3", {{0xFF0101, 0xFF0202, 1}}, 0xFF0102},
      {"v_ffbh_u32 v0, v1", {{0}}, kOnes},
      {"v_mbcnt_lo_u32_b32 v0, v1, v2", {.src = {kOnes, 100}, .lane = 40}, 132},
      {"v_mbcnt_hi_u32_b32 v0, v1, v2", {.src = {kOnes, 100}, .lane = 40}, 108},
      {"v_sat_pk_u8_i16 v0, v1", {{0x0123FFFF}}, 0xFF00},
      {"v_cmp_lt_i64 vcc, v[0:1], v[2:3]", {{~u64{0}, 0}}, 1},
      {"v_cmp_ne_u16 vcc, v0, v1", {{0x10005, 0x20005}}, 0},
      {"v_dot4_i32_i8 v0, v1, v2, v3", {{0xFF020380, 0x01020301, 1000}}, 884},
      {"v_dot2_u32_u16 v0, v1, v2, v3 clamp", {{kOnes, kOnes, 0}}, kOnes},
      {"v_dot8c_i32_i4 v0, v1, v2", {.src = {0xF2, 0x33}, .dst = 10}, 13},
  });
}

TEST(Semantics, FloatSpecialValues) {
  check({
      {"v_add_f32 v0, v1, v2", {{kInf, kMin + kInf}}, kNan},
      {"v_mul_f32 v0, v1, v2", {{0xFFC01234, f(1)}}, kNan},
      {"v_mul_legacy_f32 v0, v1, v2", {{kInf, kMin}}, 0},
      {"v_min_f32 v0, v1, v2", {{0, kMin}}, kMin},
      {"v_max_f32 v0, v1, v2", {{kMin, 0}}, 0},
      {"v_max_f32 v0, v1, v2", {{kNan, f(-1)}}, f(-1)},
      {"v_max_f32 v0, v1, v2", {{kSignalling, f(-1)}}, kNan},
      {"v_max_f32 v0, v1, v2", {.src = {kSignalling, f(-1)}, .mode = 0}, f(-1)},
      {"v_max_f32 v0, v1, v1", {.src = {kMin + 1, kMin + 1}, .mode = kFlushing}, kMin},
      {"v_med3_f32 v0, v1, v2, v3", {{f(3), kNan, f(2)}}, f(2)},
      {"v_cmp_nlt_f32 vcc, v0, v1", {{kNan, 0}}, 1},
      {"v_cmp_lg_f32 vcc, v0, v1", {{kNan, 0}}, 0},
      {"v_cmp_eq_f32 vcc, v0, v1", {{1, kMin}}, 0},
      {"v_cmp_eq_f32 vcc, v0, v1", {.src = {1, kMin}, .mode = kFlushing}, 1},
      {"v_cmp_class_f32 vcc, v0, v1", {{kSignalling, 1}}, 1},
      {"v_cmp_class_f32 vcc, v0, v1", {{kNan, ~2U}}, 0},
      {"v_cmp_class_f32 vcc, v0, v1", {.src = {kMin + 1, 1 << 4}, .mode = kFlushing}, 1},
      {"v_cmp_class_f64 vcc, v[0:1], v2", {{d(3), 1 << 8}}, 1},
      {"v_cmp_class_f16 vcc, v0, v1", {{0xFC00, 1 << 2}}, 1},
      {"v_rndne_f32 v0, v1", {{f(2.5)}}, f(2)},
      {"v_rndne_f64 v[0:1], v[2:3]", {{d(-0.5)}}, d(-0.0)},
      {"v_floor_f32 v0, v1", {{kMin + 1}}, f(-1)},
      {"v_floor_f32 v0, v1", {.src = {kMin + 1}, .mode = kFlushing}, kMin},
      {"v_fract_f32 v0, v1", {{f(-0x1p-40)}}, 0x3F7FFFFF},
      {"v_fract_f64 v[0:1], v[2:3]", {{d(-1.25)}}, d(0.75)},
      {"v_frexp_mant_f32 v0, v1", {{3}}, f(0.75)},
      {"v_frexp_exp_i32_f32 v0, v1", {{3}}, kOnes - 146},
      {"v_frexp_mant_f32 v0, v1", {{kInf}}, kInf},
      {"v_frexp_exp_i32_f32 v0, v1", {{kInf}}, 0},
      {"v_ldexp_f32 v0, v1, v2", {{f(1.5), kOnes - 148}}, 2},
      {"v_ldexp_f32 v0, v1, v2", {{1, kMin - 1}}, kInf},
      {"v_ldexp_f16 v0, v1, v2", {{0x3C00, 0xFFE8}}, 1},
      {"v_rcp_f32 v0, v1", {{kMin + 0x400000}}, kMin + kInf},
      {"v_rcp_f32 v0, v1", {{f(0x1p127)}}, 0},
      {"v_rsq_f32 v0, v1", {{kMin}}, kMin + kInf},
      {"v_sqrt_f32 v0, v1", {{f(-1)}}, kNan},
      {"v_rsq_f64 v[0:1], v[2:3]", {{1}}, d(0x1p537)},
      {"v_exp_f32 v0, v1", {{f(-127)}}, 0},
      {"v_exp_f32 v0, v1", {{f(128)}}, kInf},
      {"v_log_f32 v0, v1", {{1}}, kMin + kInf},
      {"v_log_f32 v0, v1", {{f(1)}}, 0},
      {"v_sin_f32 v0, v1", {{f(-0.25)}}, f(-1)},
      {"v_cos_f32 v0, v1", {{f(0.25)}}, 0},
      {"v_cos_f32 v0, v1", {{kInf}}, kNan},
      {"v_cubeid_f32 v0, v1, v2, v3", {{f(1), f(-3), f(2)}}, f(3)},
      {"v_cubetc_f32 v0, v1, v2, v3", {{f(1), f(-3), f(2)}}, f(-2)},
      {"v_fmac_f32 v0, v1, v2", {.src = {f(2), f(3)}, .dst = f(4)}, f(10)},
      {"v_fmamk_f32 v0, v1, 0x40400000, v2", {{f(2), f(3), f(4)}}, f(10)},
      {"v_mul_f16 v0, v1, v2", {.src = {0x7800, 0x7800}, .mode = kDefaultMode | kModeF16Saturates}, 0x7BFF},
      {"v_mul_f16 v0, v1, v2", {.src = {0x7C00, 0x7800}, .mode = kDefaultMode | kModeF16Saturates}, 0x7C00},
  });
}

TEST(Semantics, Conversions) {
  check({
      {"v_cvt_i32_f32 v0, v1", {{f(-1.9F)}}, kOnes},
      {"v_cvt_i32_f32 v0, v1", {{f(3e9F)}}, kMin - 1},
      {"v_cvt_i32_f32 v0, v1", {{kNan}}, 0},
      {"v_cvt_u32_f32 v0, v1", {{f(-5)}}, 0},
      {"v_cvt_u32_f64 v0, v[2:3]", {{d(1e30)}}, kOnes},
      {"v_cvt_i16_f16 v0, v1", {{0xFBFF}}, 0x8000},
      {"v_cvt_f32_u32 v0, v1", {{kOnes}}, f(0x1p32)},
      {"v_cvt_f32_u32 v0, v1", {.src = {kOnes}, .mode = kDefaultMode | 3}, 0x4F7FFFFF},
      {"v_cvt_f32_i32 v0, v1", {.src = {0x1000001}, .mode = kDefaultMode | 1}, f(0x1000002)},
      {"v_cvt_f32_ubyte2 v0, v1", {{0x11FF2233}}, f(255)},
      {"v_cvt_off_f32_i4 v0, v1", {{9}}, f(-0.4375)},
      {"v_cvt_rpi_i32_f32 v0, v1", {{f(-2.5)}}, kOnes - 1},
      {"v_cvt_flr_i32_f32 v0, v1", {{f(-2.5)}}, kOnes - 2},
      {"v_cvt_pkrtz_f16_f32 v0, v1, v2", {{f(1e9), f(-1.0009F)}}, 0xBC007BFF},
      {"v_cvt_pknorm_i16_f32 v0, v1, v2", {{f(-2), f(0.5)}}, 0x40008001},
      {"v_cvt_pk_i16_i32 v0, v1, v2", {{kMin, 40000}}, 0x7FFF8000},
      {"v_cvt_pk_u8_f32 v0, v1, v2, v3", {{f(300), 2, 0x11223344}}, 0x11FF3344},
  });
}

TEST(Semantics, Modifiers) {
  check({
      {"v_add_f32 v0, -|v1|, |v2|", {{f(-1), f(-3)}}, f(2)},
      {"v_add_f64 v[0:1], -v[2:3], v[4:5] clamp", {{d(-1), d(3)}}, d(1)},
      {"v_cndmask_b32_e64 v0, v1, -v2, vcc", {{1, kSignalling, 1}}, kMin + kSignalling},
      {"v_add_f32 v0, v1, v2 clamp", {{kNan, 0}}, 0},
      {"v_add_f32 v0, v1, v2 clamp", {.src = {kNan, 0}, .mode = 0}, kNan},
      {"v_add_f32 v0, v1, v2 mul:4", {{f(1), f(2)}}, f(3)},
      {"v_add_f32 v0, v1, v2 mul:4", {.src = {f(1), f(2)}, .mode = 0}, f(12)},
      {"v_add_f32 v0, v1, v2 clamp div:2", {.src = {f(1), f(0.5)}, .mode = 0}, f(0.75)},
      {"v_add_f16 v0, v1, v2", {.src = {0x12343C00, 0x3C00}, .dst = kOnes}, 0x4000},
      {"v_fma_f16 v0, v1, v2, v3", {.src = {0x4000, 0x4000, 0x3C00}, .dst = kOnes}, 0xFFFF4500},
      {"v_fma_f16 v0, -v1, v2, v3 op_sel:[1,0,0,1]", {.src = {0x40000000, 0x4000, 0x3C00}, .dst = 7}, 0xC2000007},
      {"v_pack_b32_f16 v0, v1, -v2 op_sel:[1,0,0]", {{0x3C001111, 0x4000}}, 0xC0003C00},
      {"v_pk_add_u16 v0, v1, v2", {{0x0001FFFF, 0x00100002}}, 0x00110001},
      {"v_pk_sub_i16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,0] clamp", {{0x80000005, 0x70000002}}, 0x00038000},
      {"v_pk_mul_f16 v0, v1, v2 neg_hi:[1,0]", {{0x40003C00, 0x40004000}}, 0xC4004000},
      {"v_pk_add_f32 v[0:1], v[2:3], v[4:5] op_sel_hi:[1,0] neg_lo:[0,1]",
       {{f(5) << 32 | f(3), f(1)}},
       f(6) << 32 | f(2)},
      {"v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", {{0x100000002, 0x300000004}}, 0x400000001},
      {"v_pk_fmac_f16 v0, v1, v2", {.src = {0x40003C00, 0x40004000}, .dst = 0x3C003C00}, 0x45004200},
      {"v_fma_mix_f32 v0, v1, |v2|, v3 op_sel:[1,0,0] op_sel_hi:[1,1,0]", {{0x40000000, 0xC200, f(1)}}, f(7)},
      {"v_fma_mixhi_f16 v0, v1, v2, v3", {.src = {f(2), f(3), f(1)}, .dst = kOnes}, 0x4700FFFF},
      {"v_dot2_f32_f16 v0, v1, v2, v3 neg_hi:[1,0,0]", {{0x40003C00, 0x42004000, f(10)}}, f(6)},
      {"v_add_u32_sdwa v0, sext(v1), v2 dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_1",
       {{0xFE00, 0x80000000}},
       0x7FFE},
      {"v_mov_b32_sdwa v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE", {.src = {0x1280}, .dst = kOnes}, 0xFF80FFFF},
      {"v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", {.src = {0x1280}, .dst = kOnes}, 0xFFFF8000},
      {"v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD", {.src = {0x1280}, .dst = kOnes}, 0x12800000},
      {"v_cvt_f32_f16_sdwa v0, -v1 src0_sel:WORD_1", {{0x40000000}}, f(-2)},
      {"v_cmp_eq_u32_sdwa vcc, v1, v2 src0_sel:BYTE_3 src1_sel:BYTE_0", {{0x12000000, 0xFF12}}, 1},
  });
}

TEST(Semantics, Atomics) {
  const auto combine = [](Opcode op, u64 old, u64 data, u64 data2 = 0) { return op->memory.combine(old, data, data2); };
  EXPECT_EQ(combine("global_atomic_cmpswap"_op, 5, 9, 5), 9);
  EXPECT_EQ(combine("global_atomic_cmpswap"_op, 5, 5, 9), 5);
  EXPECT_EQ(combine("ds_cmpst_rtn_b32"_op, 5, 5, 9), 9);
  EXPECT_EQ(combine("ds_cmpst_f32"_op, kMin, 0, f(1)), f(1));
  EXPECT_EQ(combine("flat_atomic_smin"_op, 1, kOnes), kOnes);
  EXPECT_EQ(combine("flat_atomic_smin_x2"_op, 1, kOnes), 1);
  EXPECT_EQ(combine("buffer_atomic_inc"_op, 7, 7), 0);
  EXPECT_EQ(combine("ds_dec_u32"_op, 0, 7), 7);
  EXPECT_EQ(combine("ds_dec_u32"_op, 9, 7), 7);
  EXPECT_EQ(combine("ds_rsub_u32"_op, 3, 2), kOnes);
  EXPECT_EQ(combine("ds_mskor_b32"_op, 0xFF, 0x0F, 0x101), 0x1F1);
  EXPECT_EQ(combine("ds_add_f32"_op, 1, 1), 2);
  EXPECT_EQ(combine("global_atomic_add_f32"_op, 1, 1), 0);
  EXPECT_EQ(combine("global_atomic_max_f64"_op, d(-2), d(-1)), d(-1));
  EXPECT_EQ(combine("global_atomic_pk_add_f16"_op, 0x3C004000, 0x3C003C00), 0x40004200);
  EXPECT_EQ(combine("global_atomic_pk_add_bf16"_op, 0x3F813F80, 0x3B803B80), 0x3F823F80);  // Two ties.
}

TEST(Semantics, GivesTheHostItsRoundingBack) {
  std::fesetround(FE_UPWARD);
  const u64 sum = evaluate({.op = "v_add_f32"_op}, {{f(1), f(0x1p-30)}}).value;
  const int after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, f(1));
  EXPECT_EQ(after, FE_UPWARD);
}

}  // namespace
}  // namespace lanewise::isa
