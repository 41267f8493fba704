// Vector instructions that have only a 64-bit form.
#include "isa/float8.h"
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

template <class T>
T median(T a, T b, T c, Mode mode) {
  if constexpr (Real<T>) {
    const auto is_nan = [](T value) { return kFormat<T>.is_nan(to_bits(value)); };
    if (is_nan(a) || is_nan(b) || is_nan(c)) return minimum(minimum(a, b, mode), c, mode);
  }
  return maximum(minimum(a, b, mode), minimum(maximum(a, b, mode), c, mode), mode);
}

u32 byte_of(u64 value, u32 index) { return value >> 8 * index & 0xFF; }
u64 concatenate(u32 high, u32 low) { return u64{high} << 32 | low; }

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const u64 bytes = concatenate(high, low);
  u32 result = 0;
  for (u32 index = 0; index < 4; ++index) {
    const u32 selector = byte_of(selectors, index);
    // 8 to 11 repeat the sign of a 16-bit half, 12 is zero, and the rest are all ones.
    const bool ones = selector < 12 ? (bytes >> (16 * (selector & 3) + 15) & 1) != 0 : selector > 12;
    result |= (selector < 8 ? byte_of(bytes, selector) : ones ? 0xFF : 0) << 8 * index;
  }
  return result;
}

u32 average_bytes(u32 a, u32 b, u32 round_up) {
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) result |= (byte_of(a, i) + byte_of(b, i) + (byte_of(round_up, i) & 1)) / 2 << 8 * i;
  return result;
}

u32 replace_byte(u32 word, u32 index, f32 value) {
  const u32 shift = 8 * (index & 3);
  return (word & ~(0xFFU << shift)) | u32{to_integer<u8>(value)} << shift;
}

// With `masked`, elements where the reference is zero do not count.
i64 sum_of_differences(u32 a, u32 reference, u32 bits, bool masked) {
  i64 sum = 0;
  for (u32 shift = 0; shift < 32; shift += bits) {
    const i64 x = a >> shift & low_bits(bits);
    const i64 y = reference >> shift & low_bits(bits);
    if (!masked || y != 0) sum += std::abs(x - y);
  }
  return sum;
}

// Slides the reference along the window, a byte for each of four 16-bit sums.
template <bool kMasked>
constexpr auto kQuadDifferences = [](u64 window, u32 reference, u64 sums) {
  u64 result = 0;
  for (u32 step = 0; step < 4; ++step) {
    const u16 sum = (sums >> 16 * step) + sum_of_differences(window >> 8 * step, reference, 8, kMasked);
    result |= u64{sum} << 16 * step;
  }
  return result;
};

// The result has 65 bits, and the flag is the top one.
template <class T, class Factor>
Flagged<T> wide_multiply_add(Factor a, Factor b, T c, bool clamp) {
  const __int128 sum = static_cast<__int128>(a) * b + c;
  const __int128 limited = std::clamp<__int128>(sum, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  return {static_cast<T>(clamp ? limited : sum), (sum >> 64 & 1) != 0};
}

// clang-format off
template <class T> constexpr auto kMin3 = [](T a, T b, T c, Mode m) { return minimum(minimum(a, b, m), c, m); };
template <class T> constexpr auto kMax3 = [](T a, T b, T c, Mode m) { return maximum(maximum(a, b, m), c, m); };
template <class T> constexpr auto kMed3 = [](T a, T b, T c, Mode m) { return median(a, b, c, m); };
template <class T> constexpr auto kExtract = [](T a, u32 offset, u32 width) {
  return extract_field(a, offset, width & 31);
};
template <class T, class Factor, bool kClamp> constexpr auto kWideMulAdd = [](Factor a, Factor b, T c) {
  return wide_multiply_add(a, b, c, kClamp);
};
template <class T> constexpr auto kDivFixup = [](T q, T d, T n) { return div_fixup(q, d, n); };
template <class T> constexpr auto kDivFmas = [](T a, T b, T q, Flag vcc) { return div_fmas(a, b, q, vcc.set); };
template <class T> constexpr auto kDivScale = [](T a, T d, T n) {
  Flagged<T> result = {};
  result.value = div_scale(a, d, n, result.flag);
  return result;
};
template <class To, class From> constexpr auto kPackNormalized = [](From a, From b) {
  return Pair<To>{to_normalized<To>(a), to_normalized<To>(b)};
};
template <class To, class From> constexpr auto kPackClamped = [](From a, From b) {
  return Pair<To>{saturate<To>(a), saturate<To>(b)};
};
// clang-format on

// Adds a row from its exact result, which wraps to T, or saturates under clamp.
template <class T, class Source = u32, class F>
Row add_exact(const Family& vop3, std::string_view name, u32 opcode, F /*exact*/) {
  return vop3(name, opcode, [](Source a, Source b, T c) -> T { return F{}(a, b) + c; })
      .saturating([](Source a, Source b, T c) { return saturate<T>(F{}(a, b) + c); });
}

template <class T>
void add_selections(const Family& vop3) {
  const u8 features = sizeof(T) == 2 ? HasOpSel | HasClamp : 0;
  vop3("v_min3", 0, kMin3<T>).keeps_denormal_results().with(features).commutative();
  vop3("v_max3", 3, kMax3<T>).keeps_denormal_results().with(features).commutative();
  vop3("v_med3", 6, kMed3<T>).keeps_denormal_results().with(features).commutative();
}

void add_floats(const Family& vop3) {
  vop3("v_cubeid_f32", 0x1C4, [](f32 x, f32 y, f32 z) { return cube_face(x, y, z).id; });
  vop3("v_cubesc_f32", 0x1C5, [](f32 x, f32 y, f32 z) { return cube_face(x, y, z).s; });
  vop3("v_cubetc_f32", 0x1C6, [](f32 x, f32 y, f32 z) { return cube_face(x, y, z).t; });
  vop3("v_cubema_f32", 0x1C7, [](f32 x, f32 y, f32 z) { return cube_face(x, y, z).twice_major; }).rounded();
  vop3("v_fma_f32", 0x1CB, kMulAdd<f32>).rounded().commutative();
  vop3("v_fma_f64", 0x1CC, kMulAdd<f64>).rounded().commutative();
  vop3("v_div_fixup_f32", 0x1DE, kDivFixup<f32>).rounded();
  vop3("v_div_fixup_f64", 0x1DF, kDivFixup<f64>).rounded();
  vop3("v_div_scale_f32", 0x1E0, kDivScale<f32>).nearest().ignores_denormal_mode();
  vop3("v_div_scale_f64", 0x1E1, kDivScale<f64>).nearest().ignores_denormal_mode();
  vop3("v_div_fmas_f32", 0x1E2, kDivFmas<f32>).rounded().keeps_denormal_inputs().commutative();
  vop3("v_div_fmas_f64", 0x1E3, kDivFmas<f64>).rounded().keeps_denormal_inputs().commutative();
  vop3("v_mad_legacy_f16", 0x1EA, kUnfusedMulAdd).rounded().ignores_denormal_mode().commutative();
  vop3("v_fma_legacy_f16", 0x1EE, kMulAdd<Half>).rounded().commutative();
  vop3("v_div_fixup_legacy_f16", 0x1EF, kDivFixup<Half>);
  vop3("v_mad_f16", 0x203, kUnfusedMulAdd).rounded().ignores_denormal_mode().with(HasOpSel).commutative();
  vop3("v_fma_f16", 0x206, kMulAdd<Half>).rounded().with(HasOpSel).commutative();
  vop3("v_div_fixup_f16", 0x207, kDivFixup<Half>).with(HasOpSel);
  vop3("v_add_f64", 0x280, kAdd<f64>).rounded().commutative();
  vop3("v_mul_f64", 0x281, kMul<f64>).rounded().commutative();
  vop3("v_min_f64", 0x282, kMin<f64>).keeps_denormal_results().commutative();
  vop3("v_max_f64", 0x283, kMax<f64>).keeps_denormal_results().commutative();
  vop3("v_ldexp_f64", 0x284, kLdexp<f64>).rounded();
  vop3("v_ldexp_f32", 0x288, kLdexp<f32>).rounded();
  vop3("v_trig_preop_f64", 0x292, [](f64 a, u32 segment) {
    return two_over_pi_segment(a, segment);
  }).ignores_denormal_mode();
  vop3("v_mul_legacy_f32", 0x2A1, [](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; }).rounded().commutative();
}

void add_arithmetic(const Family& vop3) {
  add_exact<i32>(vop3, "v_mad_i32_i24", 0x1C2, [](u32 a, u32 b) { return signed24(a) * signed24(b); }).commutative();
  add_exact<u32>(vop3, "v_mad_u32_u24", 0x1C3, [](u32 a, u32 b) {
    return unsigned24(a) * unsigned24(b);
  }).commutative();
  add_exact<u32>(vop3, "v_sad_u8", 0x1D9, [](u32 a, u32 b) { return sum_of_differences(a, b, 8, false); });
  add_exact<u32>(vop3, "v_sad_hi_u8", 0x1DA, [](u32 a, u32 b) { return sum_of_differences(a, b, 8, false) << 16; });
  add_exact<u32>(vop3, "v_sad_u16", 0x1DB, [](u32 a, u32 b) { return sum_of_differences(a, b, 16, false); });
  add_exact<u32>(vop3, "v_sad_u32", 0x1DC, [](u32 a, u32 b) { return sum_of_differences(a, b, 32, false); });
  add_exact<u32>(vop3, "v_msad_u8", 0x1E4, [](u32 a, u32 b) { return sum_of_differences(a, b, 8, true); });
  add_exact<u32, u16>(vop3, "v_mad_u32_u16", 0x1F1, [](i64 a, i64 b) { return a * b; }).with(HasOpSel).commutative();
  add_exact<i32, i16>(vop3, "v_mad_i32_i16", 0x1F2, [](i64 a, i64 b) { return a * b; }).with(HasOpSel).commutative();

  vop3("v_lerp_u8", 0x1CD, [](u32 a, u32 b, u32 c) { return average_bytes(a, b, c); }).commutative();
  vop3("v_qsad_pk_u16_u8", 0x1E5, kQuadDifferences<false>);
  vop3("v_mqsad_pk_u16_u8", 0x1E6, kQuadDifferences<true>);
  vop3("v_mqsad_u32_u8", 0x1E7, Action::QuadSums)
      .dst(int_type(128))
      .sources({kTypeOf<u64>, kTypeOf<u32>, int_type(128)})
      .with(HasClamp);
  vop3("v_mad_u64_u32", 0x1E8, kWideMulAdd<u64, u32, false>)
      .saturating(kWideMulAdd<u64, u32, true>)
      .issue(IssueClass::ValuMul32)
      .commutative();
  vop3("v_mad_i64_i32", 0x1E9, kWideMulAdd<i64, i32, false>)
      .saturating(kWideMulAdd<i64, i32, true>)
      .issue(IssueClass::ValuMul32)
      .commutative();
  vop3("v_mad_legacy_u16", 0x1EB, kMulAdd<u16>).saturating(kMulAddClamped<u16>).commutative();
  vop3("v_mad_legacy_i16", 0x1EC, kMulAdd<i16>).saturating(kMulAddClamped<i16>).commutative();
  vop3("v_xad_u32", 0x1F3, [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }).commutative();
  vop3("v_lshl_add_u32", 0x1FD, [](u32 a, u32 count, u32 c) { return shift_left(a, count) + c; });
  vop3("v_add_lshl_u32", 0x1FE, [](u32 a, u32 b, u32 count) { return shift_left(a + b, count); }).commutative();
  vop3("v_add3_u32", 0x1FF, [](u32 a, u32 b, u32 c) { return a + b + c; }).commutative();
  vop3("v_mad_u16", 0x204, kMulAdd<u16>).saturating(kMulAddClamped<u16>).with(HasOpSel).commutative();
  vop3("v_mad_i16", 0x205, kMulAdd<i16>).saturating(kMulAddClamped<i16>).with(HasOpSel).commutative();
  vop3("v_lshl_add_u64", 0x208, [](u64 a, u32 count, u64 c) { return (a << (count & 7)) + c; });
  vop3("v_mul_lo_u32", 0x285, kMul<u32>).issue(IssueClass::ValuMul32).commutative();
  vop3("v_mul_hi_u32", 0x286, kMulHigh<u32>).issue(IssueClass::ValuMul32).commutative();
  vop3("v_mul_hi_i32", 0x287, kMulHigh<i32>).issue(IssueClass::ValuMul32).commutative();
  vop3("v_add_i32", 0x29C, kAdd<i32>).saturating(kAddClamped<i32>).commutative();
  vop3("v_sub_i32", 0x29D, kSub<i32>).saturating(kSubClamped<i32>);
  vop3("v_add_i16", 0x29E, kAdd<i16>).saturating(kAddClamped<i16>).with(HasOpSel).commutative();
  vop3("v_sub_i16", 0x29F, kSub<i16>).saturating(kSubClamped<i16>).with(HasOpSel);
}

void add_bit_operations(const Family& vop3) {
  vop3("v_bfe_u32", 0x1C8, kExtract<u32>);
  vop3("v_bfe_i32", 0x1C9, kExtract<i32>);
  vop3("v_bfi_b32", 0x1CA, [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); });
  vop3("v_alignbit_b32", 0x1CE, [](u32 a, u32 b, u32 count) -> u32 { return concatenate(a, b) >> (count & 31); });
  vop3("v_alignbyte_b32", 0x1CF, [](u32 a, u32 b, u32 count) -> u32 { return concatenate(a, b) >> 8 * (count & 3); });
  vop3("v_perm_b32", 0x1ED, [](u32 a, u32 b, u32 selectors) { return permute_bytes(a, b, selectors); });
  vop3("v_lshl_or_b32", 0x200, [](u32 a, u32 count, u32 c) { return shift_left(a, count) | c; });
  vop3("v_and_or_b32", 0x201, [](u32 a, u32 b, u32 c) { return (a & b) | c; }).commutative();
  vop3("v_or3_b32", 0x202, [](u32 a, u32 b, u32 c) { return a | b | c; }).commutative();
  vop3("v_bcnt_u32_b32", 0x28B, [](u32 a, u32 b) -> u32 { return std::popcount(a) + b; });
  vop3("v_mbcnt_lo_u32_b32", 0x28C,
       [](u32 mask, u32 b, Lane lane) -> u32 { return std::popcount(mask & low_bits(lane.index)) + b; });
  vop3("v_mbcnt_hi_u32_b32", 0x28D,
       [](u32 mask, u32 b, Lane lane) -> u32 { return std::popcount(mask & low_bits(lane.index) >> 32) + b; });
  vop3("v_lshlrev_b64", 0x28F, kShiftLeftRev<u64>);
  vop3("v_lshrrev_b64", 0x290, kShiftRightRev<u64>);
  vop3("v_ashrrev_i64", 0x291, kShiftRightRev<i64>);
  vop3("v_bfm_b32", 0x293, kFieldMask<u32>);
}

void add_packs(const Family& vop3) {
  vop3("v_cvt_pk_u8_f32", 0x1DD, [](f32 a, u32 byte, u32 word) {
    return replace_byte(word, byte, a);
  }).ignores_denormal_mode();
  vop3("v_cvt_pkaccum_u8_f32", 0x1F0, [](f32 a, u32 byte, Old<u32> word) {
    return replace_byte(word.value, byte, a);
  }).ignores_denormal_mode();
  vop3("v_cvt_pknorm_i16_f32", 0x294, kPackNormalized<i16, f32>);
  vop3("v_cvt_pknorm_u16_f32", 0x295, kPackNormalized<u16, f32>);
  vop3("v_cvt_pkrtz_f16_f32", 0x296, [](f32 a, f32 b) {
    return Pair<Half>{from_bits<Half>(double_to_half(a, Rounding::TowardZero)),
                      from_bits<Half>(double_to_half(b, Rounding::TowardZero))};
  });
  vop3("v_cvt_pk_u16_u32", 0x297, kPackClamped<u16, u32>);
  vop3("v_cvt_pk_i16_i32", 0x298, kPackClamped<i16, i32>);
  vop3("v_cvt_pknorm_i16_f16", 0x299, kPackNormalized<i16, Half>).with(HasOpSel);
  vop3("v_cvt_pknorm_u16_f16", 0x29A, kPackNormalized<u16, Half>).with(HasOpSel);
  vop3("v_pack_b32_f16", 0x2A0, [](Half a, Half b) { return Pair<Half>{a, b}; }).with(HasOpSel);
}

// These write part of their destination and keep the rest.
template <Float8 kType>
void add_float8_conversions(const Family& vop3) {
  const auto convert = [&](std::string_view name, u32 opcode, Behaviour behaviour) {
    Row row = vop3(name, opcode, behaviour).ignores_denormal_mode().without(HasClamp).with(HasOpSel);
    row->reads_dst = true;
    return row.issue(IssueClass::ValuConvert);
  };
  convert("v_cvt_pk", 0x2A2, [](f32 a, f32 b, Mode mode) -> u16 {
    const bool saturates = (mode.bits & kModeF16Saturates) != 0;
    return float_to_float8(a, kType, saturates) | float_to_float8(b, kType, saturates) << 8;
  });
  convert("v_cvt_sr", 0x2A4, [](f32 a, u32 noise, Mode mode) -> u16 {
    return float_to_float8_stochastic(a, noise, kType, (mode.bits & kModeF16Saturates) != 0);
  }).with(HasByteSel);
}

void add_lane_access(const Family& vop3) {
  Row read = vop3("v_readlane_b32", 0x289, Action::ReadLane).dst(kTypeOf<u32>).sources({kTypeOf<u32>, kTypeOf<u32>});
  read->scalar_dst = true;
  Row write = vop3("v_writelane_b32", 0x28A, Action::WriteLane).dst(kTypeOf<u32>).sources({kTypeOf<u32>, kTypeOf<u32>});
  write->reads_dst = true;
  read->implicit_reads = write->implicit_reads = 0;  // Both ignore EXEC.
}

}  // namespace

void add_vop3(Table& table) {
  add_selections<f32>({table, Format::Vop3, "_f32", 0x1D0});
  add_selections<i32>({table, Format::Vop3, "_i32", 0x1D1});
  add_selections<u32>({table, Format::Vop3, "_u32", 0x1D2});
  add_selections<Half>({table, Format::Vop3, "_f16", 0x1F4});
  add_selections<i16>({table, Format::Vop3, "_i16", 0x1F5});
  add_selections<u16>({table, Format::Vop3, "_u16", 0x1F6});
  add_float8_conversions<Float8::Fp8>({table, Format::Vop3, "_fp8_f32", 0});
  add_float8_conversions<Float8::Bf8>({table, Format::Vop3, "_bf8_f32", 1});

  const Family vop3{table, Format::Vop3};
  add_floats(vop3);
  add_arithmetic(vop3);
  add_bit_operations(vop3);
  add_packs(vop3);
  add_lane_access(vop3);
}

}  // namespace lanewise::isa::table
