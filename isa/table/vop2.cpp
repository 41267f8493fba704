// Vector instructions with two sources and a 32-bit form.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

void add_floats(const Family& vop2) {
  vop2("v_add_f32", 0x01, kAdd<f32>).rounded().commutative();
  vop2("v_sub_f32", 0x02, kSub<f32>).rounded().swaps_with("v_subrev_f32");
  vop2("v_subrev_f32", 0x03, kSubRev<f32>).rounded();
  vop2("v_fmac_f64", 0x04, kAccumulate<f64>).rounded().commutative();
  vop2("v_mul_f32", 0x05, kMul<f32>).rounded().commutative();
  vop2("v_min_f32", 0x0A, kMin<f32>).keeps_denormal_results().commutative();
  vop2("v_max_f32", 0x0B, kMax<f32>).keeps_denormal_results().commutative();
  vop2("v_fmamk_f32", 0x17, kMulAdd<f32>).rounded().literal(1);
  vop2("v_fmaak_f32", 0x18, kMulAdd<f32>).rounded().literal(2).commutative();
  vop2("v_fmac_f32", 0x3B, kAccumulate<f32>).rounded().commutative();

  vop2("v_add_f16", 0x1F, kAdd<Half>).rounded().commutative();
  vop2("v_sub_f16", 0x20, kSub<Half>).rounded().swaps_with("v_subrev_f16");
  vop2("v_subrev_f16", 0x21, kSubRev<Half>).rounded();
  vop2("v_mul_f16", 0x22, kMul<Half>).rounded().commutative();
  vop2("v_mac_f16", 0x23, [](Half a, Half b, Old<Half> c) { return kUnfusedMulAdd(a, b, c.value); })
      .rounded()
      .ignores_denormal_mode()
      .commutative();
  vop2("v_madmk_f16", 0x24, kUnfusedMulAdd).rounded().ignores_denormal_mode().literal(1);
  vop2("v_madak_f16", 0x25, kUnfusedMulAdd).rounded().ignores_denormal_mode().literal(2).commutative();
  vop2("v_max_f16", 0x2D, kMax<Half>).keeps_denormal_results().commutative();
  vop2("v_min_f16", 0x2E, kMin<Half>).keeps_denormal_results().commutative();
  vop2("v_ldexp_f16", 0x33, kLdexp<Half>).rounded();
  vop2("v_pk_fmac_f16", 0x3C, kAccumulate<Half>)
      .packed()
      .rounded()
      .commutative()
      .without(HasVop3 | HasDpp | HasClamp | HasOmod)
      ->negatable = 0;
}

void add_integers(const Family& vop2) {
  vop2("v_mul_i32_i24", 0x06, [](u32 a, u32 b) -> i32 {
    return signed24(a) * signed24(b);
  }).saturating([](u32 a, u32 b) {
      return saturate<i32>(signed24(a) * signed24(b));
    }).commutative();
  vop2("v_mul_hi_i32_i24", 0x07, [](u32 a, u32 b) -> i32 { return signed24(a) * signed24(b) >> 32; }).commutative();
  vop2("v_mul_u32_u24", 0x08, [](u32 a, u32 b) -> u32 {
    return unsigned24(a) * unsigned24(b);
  }).saturating([](u32 a, u32 b) {
      return saturate<u32>(unsigned24(a) * unsigned24(b));
    }).commutative();
  vop2("v_mul_hi_u32_u24", 0x09, [](u32 a, u32 b) -> u32 { return unsigned24(a) * unsigned24(b) >> 32; }).commutative();
  vop2("v_min_i32", 0x0C, kMin<i32>).commutative();
  vop2("v_max_i32", 0x0D, kMax<i32>).commutative();
  vop2("v_min_u32", 0x0E, kMin<u32>).commutative();
  vop2("v_max_u32", 0x0F, kMax<u32>).commutative();
  vop2("v_lshrrev_b32", 0x10, kShiftRightRev<u32>);
  vop2("v_ashrrev_i32", 0x11, kShiftRightRev<i32>);
  vop2("v_lshlrev_b32", 0x12, kShiftLeftRev<u32>);
  vop2("v_and_b32", 0x13, [](u32 a, u32 b) { return a & b; }).commutative();
  vop2("v_or_b32", 0x14, [](u32 a, u32 b) { return a | b; }).commutative();
  vop2("v_xor_b32", 0x15, [](u32 a, u32 b) { return a ^ b; }).commutative();
  vop2("v_add_u32", 0x34, kAdd<u32>).saturating(kAddClamped<u32>).commutative();
  vop2("v_sub_u32", 0x35, kSub<u32>).saturating(kSubClamped<u32>).swaps_with("v_subrev_u32");
  vop2("v_subrev_u32", 0x36, kSubRev<u32>).saturating(kSubRevClamped<u32>);
  vop2("v_xnor_b32", 0x3D, [](u32 a, u32 b) { return ~(a ^ b); }).commutative();

  vop2("v_add_u16", 0x26, kAdd<u16>).saturating(kAddClamped<u16>).commutative();
  vop2("v_sub_u16", 0x27, kSub<u16>).saturating(kSubClamped<u16>).swaps_with("v_subrev_u16");
  vop2("v_subrev_u16", 0x28, kSubRev<u16>).saturating(kSubRevClamped<u16>);
  vop2("v_mul_lo_u16", 0x29, kMul<u16>).commutative();
  vop2("v_lshlrev_b16", 0x2A, kShiftLeftRev<u16>);
  vop2("v_lshrrev_b16", 0x2B, kShiftRightRev<u16>);
  vop2("v_ashrrev_i16", 0x2C, kShiftRightRev<i16>);
  vop2("v_max_u16", 0x2F, kMax<u16>).commutative();
  vop2("v_max_i16", 0x30, kMax<i16>).commutative();
  vop2("v_min_u16", 0x31, kMin<u16>).commutative();
  vop2("v_min_i16", 0x32, kMin<i16>).commutative();
}

// Adds a row whose clamped result is `kLimit` whenever it carries or borrows.
template <u32 kLimit, class F>
Row add_carrying(const Family& vop2, std::string_view name, u32 opcode, F statement) {
  Row row = vop2(name, opcode, statement).with(HasClamp);
  row->saturating = [](const LaneInputs& inputs) {
    const LaneResult result = Behaviour(F{}).statement(inputs);
    return result.flag ? LaneResult{kLimit, true} : result;
  };
  return row;
}

void add_carries(const Family& vop2) {
  add_carrying<~0U>(vop2, "v_add_co_u32", 0x19, [](u32 a, u32 b) { return add_with_carry(a, b, false); }).commutative();
  add_carrying<0>(vop2, "v_sub_co_u32", 0x1A, [](u32 a, u32 b) {
    return subtract_with_borrow(a, b, false);
  }).swaps_with("v_subrev_co_u32");
  add_carrying<0>(vop2, "v_subrev_co_u32", 0x1B, [](u32 a, u32 b) { return subtract_with_borrow(b, a, false); });
  add_carrying<~0U>(vop2, "v_addc_co_u32", 0x1C, [](u32 a, u32 b, Bit c) {
    return add_with_carry(a, b, c.set);
  }).commutative();
  add_carrying<0>(vop2, "v_subb_co_u32", 0x1D, [](u32 a, u32 b, Bit c) {
    return subtract_with_borrow(a, b, c.set);
  }).swaps_with("v_subbrev_co_u32");
  add_carrying<0>(vop2, "v_subbrev_co_u32", 0x1E,
                  [](u32 a, u32 b, Bit c) { return subtract_with_borrow(b, a, c.set); });
}

template <u32 kBits>
void add_integer_dot(const Family& vop2, std::string_view name, u32 opcode) {
  vop2(name, opcode, [](u32 a, u32 b, Old<i32> c) -> i32 {
    return dot_product<kBits, true>(a, b) + c.value;
  }).saturating([](u32 a, u32 b, Old<i32> c) {
      return saturate<i32>(dot_product<kBits, true>(a, b) + c.value);
    }).commutative();
}

}  // namespace

void add_vop2(Table& table) {
  const Family vop2{table, Format::Vop2};
  vop2("v_cndmask_b32", 0x00, [](u32 a, u32 b, Bit take_b) { return take_b.set ? b : a; })->negatable = 0b11;
  add_floats(vop2);
  add_integers(vop2);
  add_carries(vop2);
  vop2("v_dot2c_f32_f16", 0x37, [](Pair<Half> a, Pair<Half> b, Old<f32> c) { return dot_product(a, b, c.value); })
      .nearest()
      .ignores_denormal_mode()
      .commutative();
  add_integer_dot<16>(vop2, "v_dot2c_i32_i16", 0x38);
  add_integer_dot<8>(vop2, "v_dot4c_i32_i8", 0x39);
  add_integer_dot<4>(vop2, "v_dot8c_i32_i4", 0x3A);
}

}  // namespace lanewise::isa::table
