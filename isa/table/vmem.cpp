// Vector memory. Flat, global, scratch and buffer instructions share their names and opcodes.
#include "isa/table/float_atomics.h"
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

void add_atomics(const Space& space) {
  for_each_integer_atomic([&](std::string_view name, std::string_view suffix, u32 number, const MemoryOp& memory,
                              OperandType data) { space.add(name, 0x40 + number, memory, suffix)->src[1] = data; });
  space.add("atomic_add_f32", 0x4D, kAtomicAddF32);
  space.add("atomic_pk_add_f16", 0x4E, kAtomicAddHalves);
  space.add("atomic_add_f64", 0x4F, kAtomicAdd<f64>);
  space.add("atomic_min_f64", 0x50, atomic_float_min<f64>());
  space.add("atomic_max_f64", 0x51, atomic_float_max<f64>());
  if (space.format != Format::Mubuf) space.add("atomic_pk_add_bf16", 0x52, kAtomicAddBfloats);
}

Row add_with_lds(const Space& space, std::string_view name, u32 opcode, MemoryOp memory) {
  memory.with_lds = true;
  Row row = space.add(name, opcode, memory).reads(UsesM0);
  row->dst = row->src[1] = {};
  return row;
}

void add_loads_to_lds(const Space& space) {
  add_with_lds(space, "load_lds_ubyte", 0x26, load(1));
  add_with_lds(space, "load_lds_sbyte", 0x27, signed_load(1));
  add_with_lds(space, "load_lds_ushort", 0x28, load(2));
  add_with_lds(space, "load_lds_sshort", 0x29, signed_load(2));
  add_with_lds(space, "load_lds_dword", 0x2A, load(4));
}

// A d16 access has two components to a register, so only an odd number of them leaves some of one alone.
void add_formatted(const Space& space, std::string_view stem, u32 opcode, MemoryOp::Kind kind, D16 d16, u8 components) {
  const u8 bytes = 4 * (d16 == D16::No ? components : (components + 1) / 2);
  Row row = space.add(stem, opcode, {.kind = kind, .bytes = bytes, .d16 = d16, .components = components},
                      std::string_view("xyzw", components));
  row->reads_dst &= components % 2 != 0;
}

void add_formatted(const Space& space) {
  using enum MemoryOp::Kind;
  for (u8 components = 1; components <= 4; ++components) {
    add_formatted(space, "load_format_", components - 1, Load, D16::No, components);
    add_formatted(space, "store_format_", components + 3, Store, D16::No, components);
    add_formatted(space, "load_format_d16_", components + 7, Load, D16::Low, components);
    add_formatted(space, "store_format_d16_", components + 11, Store, D16::Low, components);
  }
  if (space.format == Format::Mtbuf) return;
  add_formatted(space, "load_format_d16_hi_", 0x26, Load, D16::High, 1);
  add_formatted(space, "store_format_d16_hi_", 0x27, Store, D16::High, 1);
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
    if (space.format == Format::Global || space.format == Format::Scratch) add_loads_to_lds(space);
  }
  const Space& buffer = spaces.back();
  add_formatted(buffer);
  add_formatted({table, Format::Mtbuf, "tbuffer_", buffer.addressing});
  add_with_lds(buffer, "store_lds_dword", 0x3D, store(4))->src[0] = {};

  const Family mubuf{table, Format::Mubuf};
  mubuf("buffer_wbl2", 0x28, Action::CacheWriteBack);
  mubuf("buffer_inv", 0x29, Action::CacheInvalidate);
  mubuf("buffer_wbinvl1", 0x3E, Action::CacheInvalidate);
  mubuf("buffer_wbinvl1_vol", 0x3F, Action::CacheInvalidate);
}

}  // namespace lanewise::isa::table
