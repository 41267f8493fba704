// Scalar instructions with two sources.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

// clang-format off
template <class T> constexpr auto kPickMin = [](T a, T b) { return Flagged<T>{std::min(a, b), a < b}; };
template <class T> constexpr auto kPickMax = [](T a, T b) { return Flagged<T>{std::max(a, b), a > b}; };
template <class T> constexpr auto kShiftRight = [](T a, u32 count) { return nonzero(shift_right(a, count)); };
template <class T> constexpr auto kExtract = [](T a, u32 field) {
  return nonzero(extract_field(a, field, field >> 16 & 127));
};
template <u32 kShift> constexpr auto kShiftAdd = [](u32 a, u32 b) {
  const u64 sum = (u64{a} << kShift) + b;
  return Flagged<u32>{static_cast<u32>(sum), sum >> 32 != 0};
};
// clang-format on

// Each of these has its 32-bit form at an even opcode and its 64-bit form at the next.
template <class T>
void add_sized(Table& table, std::string_view suffix) {
  const Family sop2{table, Format::Sop2, suffix, sizeof(T) == 8};
  sop2("s_cselect", 0x0A, [](T a, T b, Flag scc) { return scc.set ? a : b; });
  sop2("s_and", 0x0C, [](T a, T b) { return nonzero<T>(a & b); }).commutative();
  sop2("s_or", 0x0E, [](T a, T b) { return nonzero<T>(a | b); }).commutative();
  sop2("s_xor", 0x10, [](T a, T b) { return nonzero<T>(a ^ b); }).commutative();
  sop2("s_andn2", 0x12, [](T a, T b) { return nonzero<T>(a & ~b); });
  sop2("s_orn2", 0x14, [](T a, T b) { return nonzero<T>(a | ~b); });
  sop2("s_nand", 0x16, [](T a, T b) { return nonzero<T>(~(a & b)); }).commutative();
  sop2("s_nor", 0x18, [](T a, T b) { return nonzero<T>(~(a | b)); }).commutative();
  sop2("s_xnor", 0x1A, [](T a, T b) { return nonzero<T>(~(a ^ b)); }).commutative();
  sop2("s_lshl", 0x1C, [](T a, u32 count) { return nonzero(shift_left(a, count)); });
  sop2("s_lshr", 0x1E, kShiftRight<T>);
  sop2("s_bfm", 0x22, kFieldMask<T>);
}

}  // namespace

void add_sop2(Table& table) {
  add_sized<u32>(table, "_b32");
  add_sized<u64>(table, "_b64");

  const Family sop2{table, Format::Sop2};
  sop2("s_add_u32", 0x00, [](u32 a, u32 b) { return add_with_carry(a, b, false); }).commutative();
  sop2("s_sub_u32", 0x01, [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); });
  sop2("s_add_i32", 0x02, [](i32 a, i32 b) { return with_overflow(i64{a} + b); }).commutative();
  sop2("s_sub_i32", 0x03, [](i32 a, i32 b) { return with_overflow(i64{a} - b); });
  sop2("s_addc_u32", 0x04, [](u32 a, u32 b, Flag scc) { return add_with_carry(a, b, scc.set); }).commutative();
  sop2("s_subb_u32", 0x05, [](u32 a, u32 b, Flag scc) { return subtract_with_borrow(a, b, scc.set); });
  // These do not commute, because SCC says which source was chosen.
  sop2("s_min_i32", 0x06, kPickMin<i32>);
  sop2("s_min_u32", 0x07, kPickMin<u32>);
  sop2("s_max_i32", 0x08, kPickMax<i32>);
  sop2("s_max_u32", 0x09, kPickMax<u32>);
  sop2("s_ashr_i32", 0x20, kShiftRight<i32>);
  sop2("s_ashr_i64", 0x21, kShiftRight<i64>);
  sop2("s_mul_i32", 0x24, kMul<i32>).commutative();
  sop2("s_bfe_u32", 0x25, kExtract<u32>);
  sop2("s_bfe_i32", 0x26, kExtract<i32>);
  sop2("s_bfe_u64", 0x27, kExtract<u64>);
  sop2("s_bfe_i64", 0x28, kExtract<i64>);
  sop2("s_absdiff_i32", 0x2A, [](i32 a, i32 b) { return nonzero<u32>(std::abs(i64{kSub<i32>(a, b)})); }).commutative();
  sop2("s_cbranch_g_fork", 0x29, Action::Fork)
      .sources({kTypeOf<u64>, kTypeOf<u64>})
      .reads(UsesExec | UsesMode)
      .writes(UsesExec | UsesMode);
  sop2("s_rfe_restore_b64", 0x2B, Action::Unsupported).refused(kNeedsTrapHandler).sources({kTypeOf<u64>, kTypeOf<u32>});
  sop2("s_mul_hi_u32", 0x2C, kMulHigh<u32>).commutative();
  sop2("s_mul_hi_i32", 0x2D, kMulHigh<i32>).commutative();
  sop2("s_lshl1_add_u32", 0x2E, kShiftAdd<1>);
  sop2("s_lshl2_add_u32", 0x2F, kShiftAdd<2>);
  sop2("s_lshl3_add_u32", 0x30, kShiftAdd<3>);
  sop2("s_lshl4_add_u32", 0x31, kShiftAdd<4>);
  sop2("s_pack_ll_b32_b16", 0x32, [](u32 a, u32 b) { return (a & 0xFFFF) | b << 16; });
  sop2("s_pack_lh_b32_b16", 0x33, [](u32 a, u32 b) { return (a & 0xFFFF) | (b & 0xFFFF0000); });
  sop2("s_pack_hh_b32_b16", 0x34, [](u32 a, u32 b) { return a >> 16 | (b & 0xFFFF0000); });
}

}  // namespace lanewise::isa::table
