// Vector instructions with one source.
#include "isa/float8.h"
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

// Stays below 1 even where the subtraction rounds up to it.
template <class T>
T fraction(T value) {
  const T result = Wide<T>(value) - std::floor(Wide<T>(value));
  if (result == 0) return 0.0;
  return result >= 1 ? from_bits<T>(kFormat<T>.one() - 1) : result;
}

f64 reciprocal(f64 x) { return 1 / x; }
f64 square_root(f64 x) { return x < 0 ? std::numeric_limits<f64>::quiet_NaN() : std::sqrt(x); }
f64 reciprocal_root(f64 x) { return 1 / square_root(x); }

// clang-format off
template <class To, class From> constexpr auto kConvert = [](From a) { return static_cast<To>(a); };
template <class To, class From> constexpr auto kToInteger = [](From a) { return to_integer<To>(a); };
template <u32 kByte> constexpr auto kByteToFloat = [](u32 a) -> f32 { return static_cast<u8>(a >> 8 * kByte); };
template <class T> constexpr auto kTrunc = [](T a) -> T { return std::trunc(Wide<T>(a)); };
template <class T> constexpr auto kCeil = [](T a) -> T { return std::ceil(Wide<T>(a)); };
template <class T> constexpr auto kFloor = [](T a) -> T { return std::floor(Wide<T>(a)); };
template <class T> constexpr auto kFract = [](T a) { return fraction(a); };
template <class T, f64 (*kFunction)(f64)> constexpr auto kInF64 = [](T a) -> T { return kFunction(a); };
template <f64 (*kFunction)(f64)> constexpr auto kFlushed = [](f32 a) { return flush<f32>(kFunction(flush(a))); };
// clang-format on

void add_moves(const Family& vop1) {
  vop1("v_nop", 0x00, Action::Hint).with(HasVop3 | HasSdwa | HasDpp);
  vop1("v_mov_b32", 0x01, kMove<u32>);
  vop1("v_readfirstlane_b32", 0x02, Action::ReadFirstLane).dst(kTypeOf<u32>).sources({kTypeOf<u32>})->scalar_dst = true;
  vop1("v_clrexcp", 0x35, Action::Hint).with(HasVop3);
  vop1("v_screen_partition_4se_b32", 0x37, Action::Unsupported)
      .refused(kNeedsGraphics)
      .dst(kTypeOf<u32>)
      .sources({kTypeOf<u32>})
      .with(HasVop3 | HasSdwa | HasDpp);
  vop1("v_mov_b64", 0x38, kMove<u64>);
  vop1("v_swap_b32", 0x51, Action::Swap).dst(kTypeOf<u32>).sources({kTypeOf<u32>})->reads_dst = true;
  Row agpr_move = vop1("v_accvgpr_mov_b32", 0x52, kMove<u32>).without(HasVop3 | HasSdwa | HasDpp);
  agpr_move->agpr_dst = agpr_move->agpr_source = true;
}

void add_conversions(const Family& vop1) {
  vop1("v_cvt_i32_f64", 0x03, kToInteger<i32, f64>).ignores_denormal_mode();
  vop1("v_cvt_f64_i32", 0x04, kConvert<f64, i32>).ignores_denormal_mode();
  vop1("v_cvt_f32_f64", 0x0F, kConvert<f32, f64>).rounded();
  vop1("v_cvt_f64_f32", 0x10, kConvert<f64, f32>).keeps_denormal_results();
  vop1("v_cvt_u32_f64", 0x15, kToInteger<u32, f64>).ignores_denormal_mode();
  vop1("v_cvt_f64_u32", 0x16, kConvert<f64, u32>).ignores_denormal_mode();

  const auto convert = [&](std::string_view name, u32 opcode, Behaviour behaviour) {
    return vop1(name, opcode, behaviour).issue(IssueClass::ValuConvert);
  };
  convert("v_cvt_f32_i32", 0x05, kConvert<f32, i32>).rounded().ignores_denormal_mode();
  convert("v_cvt_f32_u32", 0x06, kConvert<f32, u32>).rounded().ignores_denormal_mode();
  convert("v_cvt_u32_f32", 0x07, kToInteger<u32, f32>).ignores_denormal_mode();
  convert("v_cvt_i32_f32", 0x08, kToInteger<i32, f32>).ignores_denormal_mode();
  convert("v_cvt_f16_f32", 0x0A, kConvert<Half, f32>).rounded();
  convert("v_cvt_f32_f16", 0x0B, kConvert<f32, Half>).keeps_denormal_results();
  convert("v_cvt_rpi_i32_f32", 0x0C, [](f32 a) {
    return to_integer<i32>(std::floor(a + 0.5));
  }).ignores_denormal_mode();
  convert("v_cvt_flr_i32_f32", 0x0D, [](f32 a) { return to_integer<i32>(std::floor(a)); });
  convert("v_cvt_off_f32_i4", 0x0E, [](u32 a) {
    return static_cast<f32>(sign_extend(a, 4)) / 16;
  }).ignores_denormal_mode();
  convert("v_cvt_f32_ubyte0", 0x11, kByteToFloat<0>).ignores_denormal_mode();
  convert("v_cvt_f32_ubyte1", 0x12, kByteToFloat<1>).ignores_denormal_mode();
  convert("v_cvt_f32_ubyte2", 0x13, kByteToFloat<2>).ignores_denormal_mode();
  convert("v_cvt_f32_ubyte3", 0x14, kByteToFloat<3>).ignores_denormal_mode();
  convert("v_cvt_f16_u16", 0x39, kConvert<Half, u16>).rounded().ignores_denormal_mode();
  convert("v_cvt_f16_i16", 0x3A, kConvert<Half, i16>).rounded().ignores_denormal_mode();
  convert("v_cvt_u16_f16", 0x3B, kToInteger<u16, Half>).ignores_denormal_mode();
  convert("v_cvt_i16_f16", 0x3C, kToInteger<i16, Half>).ignores_denormal_mode();
  convert("v_cvt_norm_i16_f16", 0x4D, [](Half a) { return to_normalized<i16>(a); });
  convert("v_cvt_norm_u16_f16", 0x4E, [](Half a) { return to_normalized<u16>(a); });
}

template <Float8 kType>
void add_float8_conversions(const Family& vop1) {
  const auto convert = [&](std::string_view name, u32 opcode, Behaviour behaviour) {
    vop1(name, opcode, behaviour)
        .ignores_denormal_mode()
        .with(HasSdwa | SdwaSourceOnly | HasClamp | HasOmod)
        .issue(IssueClass::ValuConvert);
  };
  convert("v_cvt_f32", 0x54, [](u32 a) { return float8_to_float(a, kType); });
  convert("v_cvt_pk_f32", 0x56,
          [](u32 a) { return Pair<f32>{float8_to_float(a, kType), float8_to_float(a >> 8, kType)}; });
}

void add_parts(const Family& vop1) {
  vop1("v_trunc_f64", 0x17, kTrunc<f64>).ignores_denormal_mode();
  vop1("v_ceil_f64", 0x18, kCeil<f64>).keeps_denormal_results();
  vop1("v_rndne_f64", 0x19, kInF64<f64, round_to_even>).ignores_denormal_mode();
  vop1("v_floor_f64", 0x1A, kFloor<f64>).keeps_denormal_results();
  vop1("v_fract_f32", 0x1B, kFract<f32>).rounded();
  vop1("v_trunc_f32", 0x1C, kTrunc<f32>).ignores_denormal_mode();
  vop1("v_ceil_f32", 0x1D, kCeil<f32>).keeps_denormal_results();
  vop1("v_rndne_f32", 0x1E, kInF64<f32, round_to_even>).ignores_denormal_mode();
  vop1("v_floor_f32", 0x1F, kFloor<f32>).keeps_denormal_results();
  vop1("v_frexp_exp_i32_f64", 0x30, [](f64 a) { return frexp_exponent(a); });
  vop1("v_frexp_mant_f64", 0x31, kInF64<f64, frexp_mantissa>).keeps_denormal_results();
  vop1("v_fract_f64", 0x32, kFract<f64>).rounded();
  vop1("v_frexp_exp_i32_f32", 0x33, [](f32 a) { return frexp_exponent(a); });
  vop1("v_frexp_mant_f32", 0x34, kInF64<f32, frexp_mantissa>).keeps_denormal_results();
  vop1("v_frexp_mant_f16", 0x42, kInF64<Half, frexp_mantissa>).keeps_denormal_results();
  vop1("v_frexp_exp_i16_f16", 0x43, [](Half a) -> i16 { return frexp_exponent(a); });
  vop1("v_floor_f16", 0x44, kFloor<Half>).keeps_denormal_results();
  vop1("v_ceil_f16", 0x45, kCeil<Half>).keeps_denormal_results();
  vop1("v_trunc_f16", 0x46, kTrunc<Half>).ignores_denormal_mode();
  vop1("v_rndne_f16", 0x47, kInF64<Half, round_to_even>).ignores_denormal_mode();
  vop1("v_fract_f16", 0x48, kFract<Half>).rounded();
}

void add_transcendentals(const Family& vop1) {
  const auto slow = [&](std::string_view name, u32 opcode, Behaviour behaviour) {
    Row row = vop1(name, opcode, behaviour).nearest();
    return row.issue(row->dst.bits == 64 ? IssueClass::TranscendentalF64 : IssueClass::Transcendental);
  };
  slow("v_exp_f32", 0x20, kFlushed<power_of_two>).ignores_denormal_mode();
  slow("v_log_f32", 0x21, kFlushed<binary_logarithm>).ignores_denormal_mode();
  slow("v_rcp_f32", 0x22, kFlushed<reciprocal>).ignores_denormal_mode();
  slow("v_rcp_iflag_f32", 0x23, kFlushed<reciprocal>).ignores_denormal_mode();
  slow("v_rsq_f32", 0x24, kFlushed<reciprocal_root>).ignores_denormal_mode();
  slow("v_rcp_f64", 0x25, kInF64<f64, reciprocal>);
  slow("v_rsq_f64", 0x26, kInF64<f64, reciprocal_root>);
  slow("v_sqrt_f32", 0x27, kFlushed<square_root>).ignores_denormal_mode();
  slow("v_sqrt_f64", 0x28, kInF64<f64, square_root>);
  slow("v_sin_f32", 0x29, kInF64<f32, sine_of_turns>);
  slow("v_cos_f32", 0x2A, kInF64<f32, cosine_of_turns>);
  slow("v_rcp_f16", 0x3D, kInF64<Half, reciprocal>);
  slow("v_sqrt_f16", 0x3E, kInF64<Half, square_root>);
  slow("v_rsq_f16", 0x3F, kInF64<Half, reciprocal_root>);
  slow("v_log_f16", 0x40, kInF64<Half, binary_logarithm>);
  slow("v_exp_f16", 0x41, kInF64<Half, power_of_two>);
  slow("v_sin_f16", 0x49, kInF64<Half, sine_of_turns>);
  slow("v_cos_f16", 0x4A, kInF64<Half, cosine_of_turns>);
  slow("v_exp_legacy_f32", 0x4B, kFlushed<power_of_two>).ignores_denormal_mode();
  slow("v_log_legacy_f32", 0x4C, kFlushed<binary_logarithm>).ignores_denormal_mode();
}

}  // namespace

void add_vop1(Table& table) {
  const Family vop1{table, Format::Vop1};
  add_moves(vop1);
  add_conversions(vop1);
  add_float8_conversions<Float8::Fp8>({table, Format::Vop1, "_fp8", 0});
  add_float8_conversions<Float8::Bf8>({table, Format::Vop1, "_bf8", 1});
  add_parts(vop1);
  add_transcendentals(vop1);
  vop1("v_not_b32", 0x2B, [](u32 a) { return ~a; });
  vop1("v_bfrev_b32", 0x2C, kReverseBits<u32>);
  vop1("v_ffbh_u32", 0x2D, kFindHighBit<u32>);
  vop1("v_ffbl_b32", 0x2E, kFindLowBit<u32>);
  vop1("v_ffbh_i32", 0x2F, kFindSignChange<i32>);
  vop1("v_sat_pk_u8_i16", 0x4F,
       [](u32 a) -> u32 { return saturate<u8>(sign_extend(a, 16)) | saturate<u8>(sign_extend(a >> 16, 16)) << 8; });
}

}  // namespace lanewise::isa::table
