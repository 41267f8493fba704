// Scalar instructions with one source.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

// Bit i of the result says whether any of bits 4i to 4i + 3 is set.
u64 quads(u64 value) {
  u64 result = 0;
  for (u32 quad = 0; quad < 16; ++quad) result |= u64{(value >> 4 * quad & 15) != 0} << quad;
  return result;
}

u64 repeat_bits(u64 value, u32 times) {
  u64 result = 0;
  for (u32 bit = 0; bit < 64; ++bit) result |= (value >> (bit / times) & 1) << bit;
  return result;
}

// Each of these has its 32-bit form at an even opcode and its 64-bit form at the next.
template <class T>
void add_sized(Table& table, std::string_view suffix) {
  const Family sop1{table, Format::Sop1, suffix, sizeof(T) == 8};
  sop1("s_mov", 0x00, kMove<T>);
  sop1("s_cmov", 0x02, [](T a, Old<T> old, Flag scc) { return scc.set ? a : old.value; });
  sop1("s_not", 0x04, [](T a) { return nonzero<T>(~a); });
  sop1("s_wqm", 0x06, [](T a) { return nonzero<T>(repeat_bits(quads(a), 4)); });
  sop1("s_brev", 0x08, kReverseBits<T>);
  sop1("s_bcnt0_i32", 0x0A, [](T a) { return nonzero<i32>(std::popcount<T>(~a)); });
  sop1("s_bcnt1_i32", 0x0C, [](T a) { return nonzero<i32>(std::popcount(a)); });
  sop1("s_ff0_i32", 0x0E, [](T a) { return kFindLowBit<T>(~a); });
  sop1("s_ff1_i32", 0x10, kFindLowBit<T>);
  sop1("s_flbit_i32", 0x12, kFindHighBit<T>);
  sop1("s_bitset0", 0x18, [](u32 bit, Old<T> old) { return old.value & ~shift_left<T>(1, bit); });
  sop1("s_bitset1", 0x1A, [](u32 bit, Old<T> old) { return old.value | shift_left<T>(1, bit); });
  sop1("s_quadmask", 0x28, [](T a) { return nonzero<T>(quads(a)); });
  sop1("s_movrels", 0x2A, Action::MoveRelativeSource).dst(kTypeOf<T>).sources({kTypeOf<T>}).reads(UsesM0);
  sop1("s_movreld", 0x2C, Action::MoveRelativeDest).dst(kTypeOf<T>).sources({kTypeOf<T>}).reads(UsesM0);
}

void add_exec_updates(Table& table) {
  const auto update = [&](std::string_view name, u32 opcode, Behaviour behaviour) {
    Row row = table.add(Format::Sop1, name, opcode, behaviour);
    row->src[1] = {};  // The statement's second source is EXEC.
    return row.action(Action::SaveExec).reads(UsesExec).writes(UsesExec);
  };
  constexpr auto kAndNotSource = [](u64 a, u64 exec) { return nonzero(~a & exec); };
  constexpr auto kAndNotExec = [](u64 a, u64 exec) { return nonzero(a & ~exec); };
  update("s_and_saveexec_b64", 0x20, [](u64 a, u64 exec) { return nonzero(a & exec); });
  update("s_or_saveexec_b64", 0x21, [](u64 a, u64 exec) { return nonzero(a | exec); });
  update("s_xor_saveexec_b64", 0x22, [](u64 a, u64 exec) { return nonzero(a ^ exec); });
  update("s_andn2_saveexec_b64", 0x23, kAndNotExec);
  update("s_orn2_saveexec_b64", 0x24, [](u64 a, u64 exec) { return nonzero(a | ~exec); });
  update("s_nand_saveexec_b64", 0x25, [](u64 a, u64 exec) { return nonzero(~(a & exec)); });
  update("s_nor_saveexec_b64", 0x26, [](u64 a, u64 exec) { return nonzero(~(a | exec)); });
  update("s_xnor_saveexec_b64", 0x27, [](u64 a, u64 exec) { return nonzero(~(a ^ exec)); });
  update("s_andn1_saveexec_b64", 0x33, kAndNotSource);
  update("s_orn1_saveexec_b64", 0x34, [](u64 a, u64 exec) { return nonzero(~a | exec); });
  update("s_andn1_wrexec_b64", 0x35, kAndNotSource).action(Action::WriteExec);
  update("s_andn2_wrexec_b64", 0x36, kAndNotExec).action(Action::WriteExec);
}

}  // namespace

void add_sop1(Table& table) {
  add_sized<u32>(table, "_b32");
  add_sized<u64>(table, "_b64");
  add_exec_updates(table);

  const Family sop1{table, Format::Sop1};
  sop1("s_flbit_i32", 0x14, kFindSignChange<i32>);
  sop1("s_flbit_i32_i64", 0x15, kFindSignChange<i64>);
  sop1("s_sext_i32_i8", 0x16, [](u32 a) -> i32 { return sign_extend(a, 8); });
  sop1("s_sext_i32_i16", 0x17, [](u32 a) -> i32 { return sign_extend(a, 16); });
  sop1("s_getpc_b64", 0x1C, Action::GetPc).dst(kTypeOf<u64>);
  sop1("s_setpc_b64", 0x1D, Action::SetPc).sources({kTypeOf<u64>});
  sop1("s_swappc_b64", 0x1E, Action::SwapPc).dst(kTypeOf<u64>).sources({kTypeOf<u64>});
  sop1("s_rfe_b64", 0x1F, Action::Unsupported).refused(kNeedsTrapHandler).sources({kTypeOf<u64>});
  sop1("s_cbranch_join", 0x2E, Action::Join).sources({kTypeOf<u32>}).reads(UsesMode).writes(UsesExec | UsesMode);
  sop1("s_abs_i32", 0x30, [](i32 a) { return nonzero<u32>(std::abs(i64{a})); });
  sop1("s_set_gpr_idx_idx", 0x32, Action::GprIndexSet).sources({kTypeOf<u32>}).reads(UsesM0).writes(UsesM0);
  sop1("s_bitreplicate_b64_b32", 0x37, [](u32 a) { return repeat_bits(a, 2); });
}

}  // namespace lanewise::isa::table
