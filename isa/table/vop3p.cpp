// Packed and mixed-precision arithmetic, dot products and AGPR moves.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

void add_pairs(const Family& vop3p) {
  const auto pair = [&](std::string_view name, u32 opcode, Behaviour behaviour) {
    return vop3p(name, opcode, behaviour).packed().with(HasOpSel | HasClamp);
  };
  pair("v_pk_mad_i16", 0x00, kMulAdd<i16>).saturating(kMulAddClamped<i16>).commutative();
  pair("v_pk_mul_lo_u16", 0x01, kMul<u16>).without(HasClamp).commutative();
  pair("v_pk_add_i16", 0x02, kAdd<i16>).saturating(kAddClamped<i16>).commutative();
  pair("v_pk_sub_i16", 0x03, kSub<i16>).saturating(kSubClamped<i16>);
  pair("v_pk_lshlrev_b16", 0x04, kShiftLeftRev<u16>).without(HasClamp);
  pair("v_pk_lshrrev_b16", 0x05, kShiftRightRev<u16>).without(HasClamp);
  pair("v_pk_ashrrev_i16", 0x06, kShiftRightRev<i16>).without(HasClamp);
  pair("v_pk_max_i16", 0x07, kMax<i16>).commutative();
  pair("v_pk_min_i16", 0x08, kMin<i16>).commutative();
  pair("v_pk_mad_u16", 0x09, kMulAdd<u16>).saturating(kMulAddClamped<u16>).commutative();
  pair("v_pk_add_u16", 0x0A, kAdd<u16>).saturating(kAddClamped<u16>).commutative();
  pair("v_pk_sub_u16", 0x0B, kSub<u16>).saturating(kSubClamped<u16>);
  pair("v_pk_max_u16", 0x0C, kMax<u16>).commutative();
  pair("v_pk_min_u16", 0x0D, kMin<u16>).commutative();
  pair("v_pk_fma_f16", 0x0E, kMulAdd<Half>).rounded().commutative();
  pair("v_pk_add_f16", 0x0F, kAdd<Half>).rounded().commutative();
  pair("v_pk_mul_f16", 0x10, kMul<Half>).rounded().commutative();
  pair("v_pk_min_f16", 0x11, kMin<Half>).keeps_denormal_results().commutative();
  pair("v_pk_max_f16", 0x12, kMax<Half>).keeps_denormal_results().commutative();
  pair("v_pk_fma_f32", 0x30, kMulAdd<f32>).rounded().commutative();
  pair("v_pk_mul_f32", 0x31, kMul<f32>).rounded().commutative();
  pair("v_pk_add_f32", 0x32, kAdd<f32>).rounded().commutative();
  pair("v_pk_mov_b32", 0x33, [](u32 a, u32 /*b*/) { return a; }).without(HasClamp)->packing = Packing::Move;
}

void add_mixed(const Family& vop3p) {
  const auto mixed = [&](std::string_view name, u32 opcode, Packing packing) {
    Row row = vop3p(name, opcode, kMulAdd<f32>).rounded().with(HasOpSel).commutative();
    row->packing = packing;
    row->mode_fields |= kModeKeepInputs;
    if (packing == Packing::Mix) return;
    // The sum is rounded to f32, and then to f16.
    row->dst = kTypeOf<Half>;
    row->reads_dst = true;
    row->mode_fields |= kModeRoundF64 | kModeKeepResults;
  };
  mixed("v_fma_mix_f32", 0x20, Packing::Mix);
  mixed("v_fma_mixlo_f16", 0x21, Packing::MixLow);
  mixed("v_fma_mixhi_f16", 0x22, Packing::MixHigh);
}

template <class T, u32 kBits>
void add_integer_dot(const Family& vop3p, std::string_view name, u32 opcode) {
  constexpr bool kSigned = std::is_signed_v<T>;
  using Source = std::conditional_t<kBits == 16, Pair<u16>, u32>;
  vop3p(name, opcode,
        [](Source a, Source b, T c) -> T { return dot_product<kBits, kSigned>(to_bits(a), to_bits(b)) + c; })
      .saturating([](u32 a, u32 b, T c) { return saturate<T>(dot_product<kBits, kSigned>(a, b) + c); })
      .commutative()
      ->packing = Packing::Dot;
}

void add_dots(const Family& vop3p) {
  Row dot = vop3p("v_dot2_f32_f16", 0x23, [](Pair<Half> a, Pair<Half> b, f32 c) { return dot_product(a, b, c); });
  dot.nearest().ignores_denormal_mode().commutative();
  dot->packing = Packing::Dot;
  dot->negatable = 0b111;
  add_integer_dot<i32, 16>(vop3p, "v_dot2_i32_i16", 0x26);
  add_integer_dot<u32, 16>(vop3p, "v_dot2_u32_u16", 0x27);
  add_integer_dot<i32, 8>(vop3p, "v_dot4_i32_i8", 0x28);
  add_integer_dot<u32, 8>(vop3p, "v_dot4_u32_u8", 0x29);
  add_integer_dot<i32, 4>(vop3p, "v_dot8_i32_i4", 0x2A);
  add_integer_dot<u32, 4>(vop3p, "v_dot8_u32_u4", 0x2B);
}

}  // namespace

void add_vop3p(Table& table) {
  const Family vop3p{table, Format::Vop3p};
  add_pairs(vop3p);
  add_mixed(vop3p);
  add_dots(vop3p);
  vop3p("v_accvgpr_read_b32", 0x58, kMove<u32>)->agpr_source = true;
  vop3p("v_accvgpr_write_b32", 0x59, kMove<u32>)->agpr_dst = true;
}

}  // namespace lanewise::isa::table
