// Scalar memory. A base of four dwords is a buffer resource.
#include "isa/table/memory.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

constexpr OperandType kAddress = int_type(64);
constexpr OperandType kResource = int_type(128);
constexpr OperandType kOffset = int_type(32);

Row add_access(Table& table, std::string_view name, u32 opcode, OperandType base, const MemoryOp& memory) {
  Row row = table.add(Format::Smem, name, opcode, memory).sources({base, kOffset});
  if (memory.kind != MemoryOp::Kind::Store) row->dst = data_type(memory);
  if (memory.kind != MemoryOp::Kind::Load) row->src[2] = data_type(memory);
  return row;
}

void add_loads_and_stores(Table& table) {
  static constexpr std::array<std::string_view, 5> kSizes = {"dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16"};
  for (u32 size = 0; size < kSizes.size(); ++size) {
    const auto add = [&](std::string_view stem, u32 first, OperandType base, const MemoryOp& memory) {
      return add_access(table, table.join({stem, kSizes[size]}), first + size, base, memory);
    };
    const u8 bytes = 4 << size;
    add("s_load_", 0x00, kAddress, load(bytes));
    add("s_buffer_load_", 0x08, kResource, load(bytes));
    if (size > 2) continue;
    add("s_store_", 0x10, kAddress, store(bytes));
    add("s_buffer_store_", 0x18, kResource, store(bytes));
    add("s_scratch_load_", 0x05, kAddress, load(bytes))->memory.addressing = MemoryOp::Addressing::ScalarScratch;
    add("s_scratch_store_", 0x15, kAddress, store(bytes))->memory.addressing = MemoryOp::Addressing::ScalarScratch;
  }
}

void add_atomics(Table& table, std::string_view prefix, u32 first, OperandType base) {
  for_each_integer_atomic(
      [&](std::string_view name, std::string_view suffix, u32 number, const MemoryOp& memory, OperandType data) {
        add_access(table, table.join({prefix, name, suffix}), first + number, base, memory)->src[2] = data;
      });
}

}  // namespace

void add_smem(Table& table) {
  add_loads_and_stores(table);
  add_atomics(table, "s_buffer_", 0x40, kResource);
  add_atomics(table, "s_", 0x80, kAddress);

  const Family smem{table, Format::Smem};
  smem("s_dcache_inv", 0x20, Action::CacheInvalidate);
  smem("s_dcache_wb", 0x21, Action::CacheWriteBack);
  smem("s_dcache_inv_vol", 0x22, Action::CacheInvalidate);
  smem("s_dcache_wb_vol", 0x23, Action::CacheWriteBack);
  smem("s_memtime", 0x24, Action::ShaderClock).dst(int_type(64));
  smem("s_memrealtime", 0x25, Action::RealClock).dst(int_type(64));
  smem("s_atc_probe", 0x26, Action::Hint).sources({kAddress, kOffset});
  smem("s_atc_probe_buffer", 0x27, Action::Hint).sources({kResource, kOffset});
  smem("s_dcache_discard", 0x28, Action::CacheInvalidate).sources({kAddress, kOffset});
  smem("s_dcache_discard_x2", 0x29, Action::CacheInvalidate).sources({kAddress, kOffset});
}

}  // namespace lanewise::isa::table
