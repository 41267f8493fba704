// Scalar instructions with a 16-bit immediate.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

template <class T>
void add_compares(const Family& sopk) {
  constexpr Immediate kKind = std::is_signed_v<T> ? Immediate::Signed : Immediate::Unsigned;
  sopk("s_cmpk_eq", 0, [](T a, Imm k) { return a == static_cast<T>(k.value); }).immediate(kKind);
  sopk("s_cmpk_lg", 1, [](T a, Imm k) { return a != static_cast<T>(k.value); }).immediate(kKind);
  sopk("s_cmpk_gt", 2, [](T a, Imm k) { return a > static_cast<T>(k.value); }).immediate(kKind);
  sopk("s_cmpk_ge", 3, [](T a, Imm k) { return a >= static_cast<T>(k.value); }).immediate(kKind);
  sopk("s_cmpk_lt", 4, [](T a, Imm k) { return a < static_cast<T>(k.value); }).immediate(kKind);
  sopk("s_cmpk_le", 5, [](T a, Imm k) { return a <= static_cast<T>(k.value); }).immediate(kKind);
}

}  // namespace

void add_sopk(Table& table) {
  add_compares<i32>({table, Format::Sopk, "_i32", 0x02});
  add_compares<u32>({table, Format::Sopk, "_u32", 0x08});

  using enum Immediate;
  const Family sopk{table, Format::Sopk};
  sopk("s_movk_i32", 0x00, [](Imm k) { return k.value; }).immediate(Signed);
  sopk("s_cmovk_i32", 0x01, [](Imm k, Old<i32> old, Flag scc) {
    return scc.set ? k.value : old.value;
  }).immediate(Signed);
  sopk("s_addk_i32", 0x0E, [](Imm k, Old<i32> old) {
    return with_overflow(i64{old.value} + k.value);
  }).immediate(Signed);
  sopk("s_mulk_i32", 0x0F, [](Imm k, Old<i32> old) { return kMul<i32>(old.value, k.value); }).immediate(Signed);
  sopk("s_cbranch_i_fork", 0x10, Action::Fork)
      .sources({kTypeOf<u64>})
      .immediate(Branch)
      .reads(UsesExec | UsesMode)
      .writes(UsesExec | UsesMode);
  sopk("s_getreg_b32", 0x11, Action::GetReg).dst(kTypeOf<u32>).immediate(HwReg).reads(UsesMode);
  sopk("s_setreg_b32", 0x12, Action::SetReg).sources({kTypeOf<u32>}).immediate(HwReg).writes(UsesMode);
  sopk("s_setreg_imm32_b32", 0x14, Action::SetReg).sources({kTypeOf<u32>}).literal(0).immediate(HwReg).writes(UsesMode);
  sopk("s_call_b64", 0x15, Action::Call).dst(kTypeOf<u64>).immediate(Branch);
}

}  // namespace lanewise::isa::table
