// Vector memory. Flat, global, scratch and untyped buffer instructions share their names and opcodes.
#include "isa/table/memory.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

struct Space {
  Row add(std::string_view name, u32 opcode, const MemoryOp& memory, std::string_view suffix = {}) const {
    Row row = table.add(format, table.join({prefix, name, suffix}), opcode, memory);
    row->src = addressing;
    if (memory.kind != MemoryOp::Kind::Store) row->dst = data_type(memory);
    if (memory.kind != MemoryOp::Kind::Load) row->src[1] = data_type(memory);
    return row;
  }

  Table& table;
  Format format;
  std::string_view prefix;
  std::array<OperandType, 4> addressing;
};

void add_loads_and_stores(const Space& space) {
  space.add("load_ubyte", 0x10, load(1));
  space.add("load_sbyte", 0x11, signed_load(1));
  space.add("load_ushort", 0x12, load(2));
  space.add("load_sshort", 0x13, signed_load(2));
  space.add("load_dword", 0x14, load(4));
  space.add("load_dwordx2", 0x15, load(8));
  space.add("load_dwordx3", 0x16, load(12));
  space.add("load_dwordx4", 0x17, load(16));
  space.add("store_byte", 0x18, store(1));
  space.add("store_byte_d16_hi", 0x19, store(1, D16::High));
  space.add("store_short", 0x1A, store(2));
  space.add("store_short_d16_hi", 0x1B, store(2, D16::High));
  space.add("store_dword", 0x1C, store(4));
  space.add("store_dwordx2", 0x1D, store(8));
  space.add("store_dwordx3", 0x1E, store(12));
  space.add("store_dwordx4", 0x1F, store(16));
  space.add("load_ubyte_d16", 0x20, load(1, D16::Low));
  space.add("load_ubyte_d16_hi", 0x21, load(1, D16::High));
  space.add("load_sbyte_d16", 0x22, signed_load(1, D16::Low));
  space.add("load_sbyte_d16_hi", 0x23, signed_load(1, D16::High));
  space.add("load_short_d16", 0x24, load(2, D16::Low));
  space.add("load_short_d16_hi", 0x25, load(2, D16::High));
}

template <class U, class I>
void add_integer_atomics(const Space& space, std::string_view suffix, u32 base) {
  constexpr MemoryOp kCompareSwap = atomic<U>([](U old, U next, U expected) { return old == expected ? next : old; });
  space.add("atomic_swap", base + 0x0, kAtomicSwap<U>, suffix);
  space.add("atomic_cmpswap", base + 0x1, kCompareSwap, suffix)->src[1] = int_type(2 * kWidth<U>);
  space.add("atomic_add", base + 0x2, kAtomicAdd<U>, suffix);
  space.add("atomic_sub", base + 0x3, kAtomicSub<U>, suffix);
  space.add("atomic_smin", base + 0x4, kAtomicMin<I>, suffix);
  space.add("atomic_umin", base + 0x5, kAtomicMin<U>, suffix);
  space.add("atomic_smax", base + 0x6, kAtomicMax<I>, suffix);
  space.add("atomic_umax", base + 0x7, kAtomicMax<U>, suffix);
  space.add("atomic_and", base + 0x8, kAtomicAnd<U>, suffix);
  space.add("atomic_or", base + 0x9, kAtomicOr<U>, suffix);
  space.add("atomic_xor", base + 0xA, kAtomicXor<U>, suffix);
  space.add("atomic_inc", base + 0xB, kAtomicInc<U>, suffix);
  space.add("atomic_dec", base + 0xC, kAtomicDec<U>, suffix);
}

void add_atomics(const Space& space) {
  add_integer_atomics<u32, i32>(space, "", 0x40);
  add_integer_atomics<u64, i64>(space, "_x2", 0x60);
  space.add("atomic_add_f32", 0x4D, atomic<f32>([](f32 old, f32 data) { return flush(flush(old) + flush(data)); }));
  space.add("atomic_pk_add_f16", 0x4E, kAtomicAddHalves);
  space.add("atomic_add_f64", 0x4F, kAtomicAdd<f64>);
  space.add("atomic_min_f64", 0x50, kAtomicMin<f64>);
  space.add("atomic_max_f64", 0x51, kAtomicMax<f64>);
  if (space.format != Format::Mubuf) space.add("atomic_pk_add_bf16", 0x52, kAtomicAddBfloats);
}

}  // namespace

void add_vmem(Table& table) {
  const std::array<Space, 4> spaces = {{
      {table, Format::Flat, "flat_", {int_type(64)}},
      {table, Format::Global, "global_", {int_type(64), {}, int_type(64)}},
      {table, Format::Scratch, "scratch_", {int_type(32), {}, int_type(32)}},
      {table, Format::Mubuf, "buffer_", {int_type(32), {}, int_type(128), int_type(32)}},
  }};
  for (const Space& space : spaces) {
    add_loads_and_stores(space);
    if (space.format != Format::Scratch) add_atomics(space);
  }

  const Family mubuf{table, Format::Mubuf};
  mubuf("buffer_wbl2", 0x28, Action::CacheWriteBack);
  mubuf("buffer_inv", 0x29, Action::CacheInvalidate);
  mubuf("buffer_wbinvl1", 0x3E, Action::CacheInvalidate);
  mubuf("buffer_wbinvl1_vol", 0x3F, Action::CacheInvalidate);
}

}  // namespace lanewise::isa::table
