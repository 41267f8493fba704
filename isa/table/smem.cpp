// Scalar memory. A base of four dwords is a buffer resource.
#include "isa/table/table.h"

namespace lanewise::isa::table {

void add_smem(Table& table) {
  static constexpr std::array<std::string_view, 5> kSizes = {"dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16"};
  for (u32 size = 0; size < kSizes.size(); ++size) {
    const MemoryOp load = {.kind = MemoryOp::Kind::Load, .bytes = static_cast<u8>(4 << size)};
    const OperandType data = int_type(32 << size);
    table.add(Format::Smem, table.join({"s_load_", kSizes[size]}), size, load)
        .dst(data)
        .sources({int_type(64), int_type(32)});
    table.add(Format::Smem, table.join({"s_buffer_load_", kSizes[size]}), 0x08 + size, load)
        .dst(data)
        .sources({int_type(128), int_type(32)});
    if (size > 2) continue;
    table.add(Format::Smem, table.join({"s_store_", kSizes[size]}), 0x10 + size, Action::Unsupported)
        .sources({int_type(64), int_type(32), data});
  }

  const Family smem{table, Format::Smem};
  smem("s_dcache_inv", 0x20, Action::CacheInvalidate);
  smem("s_dcache_wb", 0x21, Action::CacheWriteBack);
  smem("s_dcache_inv_vol", 0x22, Action::CacheInvalidate);
  smem("s_dcache_wb_vol", 0x23, Action::CacheWriteBack);
  smem("s_memtime", 0x24, Action::ShaderClock).dst(int_type(64));
  smem("s_memrealtime", 0x25, Action::RealClock).dst(int_type(64));
}

}  // namespace lanewise::isa::table
