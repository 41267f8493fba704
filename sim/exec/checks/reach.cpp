#include "sim/exec/checks/reach.h"

namespace lanewise::exec {
namespace {

using isa::Format;
using Kind = isa::MemoryOp::Kind;

void find_in_lds(const Op& op, const Wave& wave, Reach& reach) {
  const isa::MemoryOp& memory = op.row->memory;
  const u64 exec = wave.exec();
  reach.lds_lanes = memory.addressing == isa::MemoryOp::Addressing::Counter ? exec & -exec : exec;
  reach.lds_addresses = lds_addresses(op, wave);
  if (memory.pair_stride == 0) return;
  reach.lds_parts = 2;
  reach.lds_part_offset = lds_offsets(op)[1] - lds_offsets(op)[0];
}

void find_in_private(const Op& op, const Wave& wave, Reach& reach) {
  const u32 base = op.src[2].low.scalar(wave) + op.imm;
  reach.private_lanes = wave.exec();
  if (!op.src[0].is_vector()) return reach.private_addresses.fill(base);
  const u32* offsets = op.src[0].low.lanes(wave);
  for (u32 lane = 0; lane < wave.stride; ++lane) reach.private_addresses[lane] = base + offsets[lane];
}

void sort_by_aperture(Reach& reach) {
  for_each_lane(reach.global_lanes, [&](u32 lane) {
    const u64 address = reach.global.addresses[lane];
    reach.lds_addresses[lane] = reach.private_addresses[lane] = static_cast<u32>(address);
    reach.lds_lanes |= u64{address >> 32 == kSharedAperture >> 32} << lane;
    reach.private_lanes |= u64{address >> 32 == kPrivateAperture >> 32} << lane;
  });
  reach.global_lanes &= ~(reach.lds_lanes | reach.private_lanes);
}

}  // namespace

void Reach::find(const Op& op, const Wave& wave, const Context& context) {
  lds_kind = op.row->memory.kind;
  lds_bytes = op.row->memory.bytes;
  switch (op.row->format) {
    case Format::Ds: return find_in_lds(op, wave, *this);
    case Format::Scratch: find_in_private(op, wave, *this); break;
    case Format::Smem: {
      const ScalarTarget target = scalar_target(op, wave);
      global_lanes = target.bytes == 0 ? 0 : 1;
      global.addresses[0] = target.address;
      global.bytes[0] = target.bytes;
      return;
    }
    case Format::Flat:
    case Format::Global:
      global_lanes = wave.exec();
      global = flat_targets(op, wave);
      if (op.row->format == Format::Flat) sort_by_aperture(*this);
      break;
    default: global_lanes = furthest_buffer_targets(op, wave, context, global); break;
  }
  if (!isa::moves_lds_data(*op.instruction)) return;
  find_in_lds(op, wave, *this);
  lds_kind = lds_kind == Kind::Load ? Kind::Store : Kind::Load;
  lds_bytes = 4;
}

// Three elements are loaded as four, and so on, if alignment allows. Scalar memory has nothing under a dword.
bool may_be_widened(const isa::OpInfo& row, u64 address, u64 end) {
  const u32 bytes = row.memory.bytes;
  if (row.memory.kind != Kind::Load || address >= end || !std::has_single_bit(bytes)) return false;
  if (row.format == Format::Smem && bytes == 4) return true;
  return address % bytes == 0 && 2 * (end - address) > bytes;
}

}  // namespace lanewise::exec
