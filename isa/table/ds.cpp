// LDS instructions, and the cross-lane ones that use its crossbar.
#include "isa/table/float_atomics.h"
#include "isa/table/memory.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

constexpr OperandType kDword = int_type(32);

Row add_access(Table& table, std::string_view name, u32 opcode, const MemoryOp& memory) {
  Row row = table.add(Format::Ds, name, opcode, memory).sources({kDword});
  const bool pair = memory.pair_stride != 0;
  const OperandType data = data_type(memory);
  if (memory.kind == MemoryOp::Kind::Load) return row.dst(pair ? int_type(2 * data.bits) : data);
  return row.sources({kDword, data, pair ? data : OperandType{}});
}

MemoryOp paired(MemoryOp memory, u32 elements) {
  memory.pair_stride = memory.bytes * elements;
  return memory;
}

// Adds ds_STEM_TYPE, and the form that returns the old value.
void add_atomic(Table& table, std::string_view stem, std::string_view type, u32 opcode, const MemoryOp& memory,
                bool two_operands = false, u32 returning_offset = 0x20) {
  const OperandType data = data_type(memory);
  Row plain = add_access(table, table.join({"ds_", stem, "_", type}), opcode, memory);
  Row returning =
      add_access(table, table.join({"ds_", stem, "_rtn_", type}), opcode + returning_offset, memory).dst(data);
  if (two_operands) plain->src[2] = returning->src[2] = data;
}

// The 64-bit forms lie 0x40 above the 32-bit ones.
template <class U, class I, class F>
void add_sized(Table& table, std::string_view bits) {
  constexpr u32 kBase = sizeof(U) == 8 ? 0x40 : 0;
  const std::string_view u = table.join({"u", bits});
  const std::string_view i = table.join({"i", bits});
  const std::string_view b = table.join({"b", bits});
  const std::string_view f = table.join({"f", bits});
  add_atomic(table, "add", u, kBase + 0x00, kAtomicAdd<U>);
  add_atomic(table, "sub", u, kBase + 0x01, kAtomicSub<U>);
  add_atomic(table, "rsub", u, kBase + 0x02, atomic<U>(kSubRev<U>));
  add_atomic(table, "inc", u, kBase + 0x03, kAtomicInc<U>);
  add_atomic(table, "dec", u, kBase + 0x04, kAtomicDec<U>);
  add_atomic(table, "min", i, kBase + 0x05, kAtomicMin<I>);
  add_atomic(table, "max", i, kBase + 0x06, kAtomicMax<I>);
  add_atomic(table, "min", u, kBase + 0x07, kAtomicMin<U>);
  add_atomic(table, "max", u, kBase + 0x08, kAtomicMax<U>);
  add_atomic(table, "and", b, kBase + 0x09, kAtomicAnd<U>);
  add_atomic(table, "or", b, kBase + 0x0A, kAtomicOr<U>);
  add_atomic(table, "xor", b, kBase + 0x0B, kAtomicXor<U>);
  add_atomic(table, "mskor", b, kBase + 0x0C, atomic<U>([](U old, U mask, U set) { return (old & ~mask) | set; }),
             true);
  // Unlike in vector memory, the expected value comes first.
  constexpr auto kCompareStore = [](U old, U expected, U next) { return old == expected ? next : old; };
  add_atomic(table, "cmpst", b, kBase + 0x10, atomic<U>(kCompareStore), true);
  add_atomic(table, "cmpst", f, kBase + 0x11, atomic_float_compare_store<F>(), true);
  add_atomic(table, "min", f, kBase + 0x12, atomic_float_min<F>());
  add_atomic(table, "max", f, kBase + 0x13, atomic_float_max<F>());

  const auto ds = [&](std::string_view stem, u32 opcode, const MemoryOp& memory) {
    return add_access(table, table.join({stem, b}), kBase + opcode, memory);
  };
  ds("ds_write_", 0x0D, store(sizeof(U)));
  ds("ds_write2_", 0x0E, paired(store(sizeof(U)), 1));
  ds("ds_write2st64_", 0x0F, paired(store(sizeof(U)), 64));
  ds("ds_wrxchg_rtn_", 0x2D, kAtomicSwap<U>).dst(kTypeOf<U>);
  ds("ds_wrxchg2_rtn_", 0x2E, paired(kAtomicSwap<U>, 1)).dst(int_type(2 * kWidth<U>));
  ds("ds_wrxchg2st64_rtn_", 0x2F, paired(kAtomicSwap<U>, 64)).dst(int_type(2 * kWidth<U>));
  ds("ds_read_", 0x36, load(sizeof(U)));
  ds("ds_read2_", 0x37, paired(load(sizeof(U)), 1));
  ds("ds_read2st64_", 0x38, paired(load(sizeof(U)), 64));
}

// Each dword whose top bit is set replaces the old one, without that bit.
u64 exchange_marked(u64 old, u64 data) {
  for (const u32 shift : {0, 32}) {
    if ((data >> shift >> 31 & 1) != 0) old = (old & ~(low_bits(32) << shift)) | (data & low_bits(31) << shift);
  }
  return old;
}

void add_addressed_by_m0(Table& table) {
  const auto add = [&](std::string_view name, u32 opcode, MemoryOp memory, MemoryOp::Addressing addressing) {
    memory.addressing = addressing;
    return table.add(Format::Ds, name, opcode, memory).reads(UsesM0);
  };
  add("ds_write_addtid_b32", 0x1D, store(4), MemoryOp::Addressing::LaneNumber).sources({{}, kDword});
  add("ds_read_addtid_b32", 0xB6, load(4), MemoryOp::Addressing::LaneNumber).dst(kDword);
  add("ds_consume", 0xBD, kAtomicSub<u32>, MemoryOp::Addressing::Counter).dst(kDword);
  add("ds_append", 0xBE, kAtomicAdd<u32>, MemoryOp::Addressing::Counter).dst(kDword);
}

}  // namespace

void add_ds(Table& table) {
  add_sized<u32, i32, f32>(table, "32");
  add_sized<u64, i64, f64>(table, "64");
  MemoryOp add_f32 = kAtomicAdd<f32>;  // Under the default MODE, unlike the add of vector memory, it keeps denormals.
  add_f32.combine_in_lds = kAtomicAddF32.combine_in_lds;
  add_atomic(table, "add", "f32", 0x15, add_f32);
  add_atomic(table, "add", "f64", 0x5C, kAtomicAdd<f64>);
  add_atomic(table, "pk_add", "f16", 0x17, kAtomicAddHalves, false, 0xA0);
  add_atomic(table, "pk_add", "bf16", 0x18, kAtomicAddBfloats, false, 0xA0);
  constexpr auto kWrap = [](u32 old, u32 take, u32 refill) { return old >= take ? old - take : old + refill; };
  add_access(table, "ds_wrap_rtn_b32", 0x34, atomic<u32>(kWrap)).dst(kDword).sources({kDword, kDword, kDword});
  add_access(table, "ds_condxchg32_rtn_b64", 0x7E,
             atomic<u64>([](u64 old, u64 data) { return exchange_marked(old, data); }))
      .dst(int_type(64))
      ->memory.addressing = MemoryOp::Addressing::Aligned;
  add_addressed_by_m0(table);

  add_access(table, "ds_write_b8", 0x1E, store(1));
  add_access(table, "ds_write_b16", 0x1F, store(2));
  add_access(table, "ds_read_i8", 0x39, signed_load(1));
  add_access(table, "ds_read_u8", 0x3A, load(1));
  add_access(table, "ds_read_i16", 0x3B, signed_load(2));
  add_access(table, "ds_read_u16", 0x3C, load(2));
  add_access(table, "ds_write_b8_d16_hi", 0x54, store(1, D16::High));
  add_access(table, "ds_write_b16_d16_hi", 0x55, store(2, D16::High));
  add_access(table, "ds_read_u8_d16", 0x56, load(1, D16::Low));
  add_access(table, "ds_read_u8_d16_hi", 0x57, load(1, D16::High));
  add_access(table, "ds_read_i8_d16", 0x58, signed_load(1, D16::Low));
  add_access(table, "ds_read_i8_d16_hi", 0x59, signed_load(1, D16::High));
  add_access(table, "ds_read_u16_d16", 0x5A, load(2, D16::Low));
  add_access(table, "ds_read_u16_d16_hi", 0x5B, load(2, D16::High));
  add_access(table, "ds_write_b96", 0xDE, store(12));
  add_access(table, "ds_write_b128", 0xDF, store(16));
  add_access(table, "ds_read_b96", 0xFE, load(12));
  add_access(table, "ds_read_b128", 0xFF, load(16));

  const Family ds{table, Format::Ds};
  ds("ds_nop", 0x14, Action::Hint);
  ds("ds_swizzle_b32", 0x3D, Action::Swizzle).dst(kDword).sources({kDword});
  ds("ds_permute_b32", 0x3E, Action::Permute).dst(kDword).sources({kDword, kDword});
  ds("ds_bpermute_b32", 0x3F, Action::BPermute).dst(kDword).sources({kDword, kDword});
}

}  // namespace lanewise::isa::table
