// Scalar loads, stores and atomics.
#include "sim/exec/handlers/global.h"
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

using Kind = isa::MemoryOp::Kind;

constexpr u64 kScratchOffsetBytes = 64;

[[noreturn]] void scalar_fault(const Op& op, const Wave& wave, const Context& context, u64 address) {
  wave_fault(op, wave, "scalar " + describe_unmapped(op.row->memory, context, address));
}

// Inlined so that the copy has a constant size.
[[gnu::always_inline]] inline void read_scalars(const Op& op, Wave& wave, Context& context, u64 address, u32 bytes) {
  if (context.memory.find(address, bytes) == nullptr) scalar_fault(op, wave, context, address);
  if (context.timed()) context.lines.set_scalar_range(address, bytes);
  read_memory(context, address, reinterpret_cast<u8*>(&wave.sgprs[op.dst]), bytes);
}

template <u32 kBytes>
void load_scalars(const Op& op, Wave& wave, Context& context) {
  const u64 address = op.src[0].scalar(wave) + op.src[1].low.scalar(wave) + i64{op.imm};
  read_scalars(op, wave, context, address & ~u64{3}, kBytes);
}

void load_any(const Op& op, Wave& wave, Context& context) {
  const auto [address, bytes] = scalar_target(op, wave);
  std::memset(&wave.sgprs[op.dst], 0, op.row->memory.bytes);
  if (bytes == 0) return context.lines.set_scalar_range(address, 0);
  read_scalars(op, wave, context, address, bytes);
}

// The SGPRs stand in for the registers of a wave of one lane.
void store_or_combine(const Op& op, Wave& wave, Context& context) {
  const auto [address, bytes] = scalar_target(op, wave);
  const isa::MemoryOp& memory = op.row->memory;
  u32* const data = &wave.sgprs[op.src[2].low.sgpr];
  const bool returns = op.instruction->dst.kind != isa::Operand::Kind::None;
  const bool compares = op.row->src[2].bits > 8 * memory.bytes;
  const Transfer transfer(op.row, memory,
                          {returns ? data : nullptr, data, 1, compares ? data + memory.bytes / 4 : nullptr});
  if (bytes == 0) {
    transfer.perform_out_of_range(0);
  } else {
    access_global_once(op, wave, context, transfer, address, bytes);
  }
  context.lines.set_scalar_range(address, bytes);
}

}  // namespace

ScalarTarget scalar_target(const Op& op, const Wave& wave) {
  const isa::MemoryOp& memory = op.row->memory;
  const u64 unit = memory.addressing == isa::MemoryOp::Addressing::ScalarScratch ? kScratchOffsetBytes : 1;
  const u64 offset = op.src[1].low.scalar(wave) * unit + i64{op.imm};
  if (op.row->src[0].dwords() == 2) return {(op.src[0].scalar(wave) + offset) & ~u64{3}, memory.bytes};
  const BufferResource buffer(wave, op.src[0].low.sgpr);
  const u64 size = u64{buffer.records} * std::max(buffer.stride, 1U);
  const u32 bytes = bytes_in_range(size, offset & ~u64{3}, memory.bytes, memory.kind != Kind::Atomic);
  return {(buffer.base + (bytes == 0 ? 0 : offset)) & ~u64{3}, bytes};
}

Handler scalar_memory_handler(const isa::OpInfo& row) {
  if (row.memory.kind != Kind::Load) return store_or_combine;
  if (row.src[0].dwords() == 4 || row.memory.addressing != isa::MemoryOp::Addressing::Usual) return load_any;
  switch (row.memory.bytes) {
    case 4: return load_scalars<4>;
    case 8: return load_scalars<8>;
    case 16: return load_scalars<16>;
    case 32: return load_scalars<32>;
    default: return load_scalars<64>;
  }
}

}  // namespace lanewise::exec
