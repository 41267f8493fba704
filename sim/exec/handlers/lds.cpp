// LDS loads, stores and atomics, a lane at a time, and the accesses that move data between LDS and memory.
#include "sim/exec/handlers/handlers.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {
namespace {

using Kind = isa::MemoryOp::Kind;
using Addressing = isa::MemoryOp::Addressing;

void access_part(const Transfer& transfer, const Wave& wave, u64 lanes, const u32* addresses, u32 offset) {
  const std::span<u8> lds = wave.group->lds();
  for_each_lane(lanes, [&](u32 lane) {
    const u32 address = addresses[lane] + offset;
    if (u64{address} + transfer.bytes() > lds.size()) return transfer.perform_out_of_range(lane);
    transfer.perform_in_lds(lane, &lds[address], wave.mode);
  });
}

// The copy also keeps the addresses from being overwritten by results.
Access& note_access(Context& context, const Wave& wave, u64 lanes, const u32* addresses) {
  Access& access = context.access;
  std::copy_n(addresses, wave.stride, access.lds_addresses.begin());
  access.lds_lanes = lanes;
  access.lds_pattern = Access::Pattern::Scattered;
  access.lds_parts = 1;
  access.lds_offsets = {};
  return access;
}

// ds_append and ds_consume give every active lane the counter's old value.
void update_counter(const Op& op, Wave& wave, Context& context, const LaneArray& addresses) {
  const u64 exec = wave.exec();
  const u64 first = exec == 0 ? 0 : 1;
  const u32 count = std::popcount(exec);
  u32 old = 0;
  note_access(context, wave, first, addresses.data());
  access_part(Transfer(op.row, op.row->memory, {&old, &count, 1}), wave, first, addresses.data(), 0);
  for_each_lane(exec, [&](u32 lane) { (wave.vgprs + op.dst)[lane] = old; });
}

}  // namespace

LaneArray lds_addresses(const Op& op, const Wave& wave) {
  const isa::MemoryOp& memory = op.row->memory;
  const bool from_register = op.row->format == isa::Format::Ds && op.src[0].is_vector();
  const u32 base = (from_register ? 0 : wave.sgprs[isa::kM0] & 0xFFFF) + lds_offsets(op)[0];
  LaneArray addresses = {};
  for (u32 lane = 0; lane < wave.stride; ++lane) {
    const u32 own = from_register                              ? op.src[0].low.lanes(wave)[lane]
                    : memory.addressing == Addressing::Counter ? 0
                                                               : 4 * lane;
    addresses[lane] = (base + own) & (memory.addressing == Addressing::Aligned ? 0U - memory.bytes : ~0U);
  }
  return addresses;
}

void access_lds(const Op& op, Wave& wave, Context& context, u64 lanes, const u32* addresses) {
  Access& access = note_access(context, wave, lanes, addresses);
  const auto run = [&](const Transfer& transfer, u32 part) {
    access_part(transfer, wave, lanes, access.lds_addresses.data(), access.lds_offsets[part]);
  };
  const isa::MemoryOp& memory = op.row->memory;
  if (memory.pair_stride == 0) return run(Transfer(op, wave), 0);

  access.lds_parts = 2;
  access.lds_offsets[1] = lds_offsets(op)[1] - lds_offsets(op)[0];
  Transfer second(op, wave, 1);
  std::array<u32, 2 * isa::kMaxWaveSize> data;
  if (memory.kind == Kind::Atomic) {  // The first exchange's result may overwrite the second's data.
    std::copy_n(second.data(), memory.bytes / 4 * wave.stride, data.begin());
    second = Transfer(op.row, memory, {second.result(), data.data(), wave.stride});
  }
  run(Transfer(op, wave), 0);
  run(second, 1);
}

void execute_lds(const Op& op, Wave& wave, Context& context) {
  context.lines.start();
  const LaneArray addresses = lds_addresses(op, wave);
  if (op.row->memory.addressing == Addressing::Counter) return update_counter(op, wave, context, addresses);
  access_lds(op, wave, context, wave.exec(), addresses.data());
}

// The data passes through a row that stands in for a register, so a narrow load fills a whole dword of LDS.
void execute_with_lds(const Op& op, Wave& wave, Context& context) {
  LaneArray data = {};
  const Transfer::Registers row = {data.data(), data.data(), wave.stride};
  const auto reach_lds = [&](Kind kind) {
    access_part(Transfer(op.row, {.kind = kind, .bytes = 4}, row), wave, wave.exec(), lds_addresses(op, wave).data(),
                0);
  };
  const auto reach_memory = op.row->is_buffer()                     ? transfer_buffer
                            : op.row->format == isa::Format::Global ? transfer_global
                                                                    : transfer_scratch;
  const bool loads = op.row->memory.kind == Kind::Load;
  if (!loads) reach_lds(Kind::Load);
  reach_memory(op, wave, context, Transfer(op.row, op.row->memory, row));
  if (loads) reach_lds(Kind::Store);
}

}  // namespace lanewise::exec
