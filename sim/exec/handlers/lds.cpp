// LDS loads, stores and atomics, a lane at a time.
#include "sim/exec/handlers/handlers.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {
namespace {

void access_part(const Transfer& transfer, std::span<u8> lds, u64 lanes, const u32* addresses, u32 offset) {
  for_each_lane(lanes, [&](u32 lane) {
    const u32 address = addresses[lane] + offset;
    if (u64{address} + transfer.bytes() > lds.size()) return transfer.perform_out_of_range(lane);
    transfer.perform(lane, &lds[address]);
  });
}

}  // namespace

void access_lds(const Op& op, Wave& wave, Context& context, u64 lanes, const u32* addresses) {
  // The copy also keeps the addresses from being overwritten by the first part's results.
  Access& access = context.access;
  std::copy_n(addresses, wave.stride, access.lds_addresses.begin());
  access.lds_lanes = lanes;
  access.lds_pattern = Access::Pattern::Scattered;
  access.lds_parts = op.row->memory.pair_stride == 0 ? 1 : 2;
  access.lds_offsets = op.row->format == isa::Format::Ds ? lds_offsets(op) : std::array<u32, 2>{};
  for (u32 part = 0; part < access.lds_parts; ++part) {
    access_part(Transfer(op, wave, part), wave.group->lds(), lanes, access.lds_addresses.data(),
                access.lds_offsets[part]);
  }
}

void execute_lds(const Op& op, Wave& wave, Context& context) {
  context.lines.start();
  access_lds(op, wave, context, wave.exec(), op.src[0].low.lanes(wave));
}

}  // namespace lanewise::exec
