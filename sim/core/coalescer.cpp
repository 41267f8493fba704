#include "sim/core/coalescer.h"

#include <algorithm>
#include <array>
#include <bit>

namespace lanewise::core {
namespace {

constexpr u32 kQuadLanes = 4;
using Quad = std::array<u32, kQuadLanes>;

// `lanes` is not empty.
bool are_consecutive(const exec::Access& access, u64 lanes) {
  const u32 first = std::countr_zero(lanes);
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = std::countr_zero(lanes);
    if (access.lane_addresses[lane] - access.lane_addresses[first] != (lane - first) * access.piece_bytes) return false;
  }
  return true;
}

// The quad has an active lane. The idle ones repeat it, which is free.
Quad quad_of(const exec::Access& access, u32 first_lane) {
  const u64 active = access.lanes >> first_lane;
  const u32* addresses = &access.lane_addresses[first_lane];
  const u32 leader = addresses[std::countr_zero(active)];
  Quad quad;
  for (u32 i = 0; i < kQuadLanes; ++i) quad[i] = (active >> i & 1) != 0 ? addresses[i] : leader;
  return quad;
}

// From the lowest address to the highest. Their upper halves are unknown, so the distances are taken to be short.
u64 extent(const Quad& quad) {
  i32 below = 0;
  i32 above = 0;
  for (const u32 address : quad) {
    below = std::min(below, static_cast<i32>(address - quad[0]));
    above = std::max(above, static_cast<i32>(address - quad[0]));
  }
  return i64{above} - below;
}

u32 lines_in_busiest_bank(const Quad& quad, u32 line_shift, u32 banks) {
  std::array<u8, config::kMaxL1Banks> lines = {};
  u32 most = 0;
  for (u32 i = 0; i < kQuadLanes; ++i) {
    const u32 line = quad[i] >> line_shift;
    bool is_new = true;
    for (u32 earlier = 0; earlier < i; ++earlier) is_new &= quad[earlier] >> line_shift != line;
    most = std::max<u32>(most, lines[line & (banks - 1)] += is_new ? 1 : 0);
  }
  return most;
}

}  // namespace

Coalescer::Coalescer(const config::Machine& machine)
    : group_lanes_(machine.vector_l1.addresses_per_cycle),
      address_cycles_(ceil_div(machine.cu.wave_size, group_lanes_)),
      ticks_per_byte_(memory::to_ticks(1 / machine.vector_l1.bytes_per_cycle)),
      scattered_ticks_per_byte_(
          memory::to_ticks(1 / (machine.vector_l1.bytes_per_cycle * machine.vector_l1.scattered_bandwidth_share))),
      quad_bytes_(machine.vector_l1.quad_bytes),
      line_shift_(std::countr_zero(machine.gpu.line_bytes)),
      banks_(machine.vector_l1.banks),
      bank_cycles_(machine.vector_l1.bank_cycles) {}

AccessTime Coalescer::time(const exec::Access& access, u32 lane_bytes) const {
  return {transfer_cycles(access, lane_bytes), access.contiguous ? 0 : tag_cycles(access, lane_bytes)};
}

u32 Coalescer::transfer_cycles(const exec::Access& access, u32 lane_bytes) const {
  const memory::Ticks longest = access.bytes * scattered_ticks_per_byte_;
  if (longest <= address_cycles_ * memory::kTicksPerCycle) return address_cycles_;
  u32 scattered_lanes = 0;
  for (u32 first = 0; first < isa::kMaxWaveSize && !access.contiguous; first += group_lanes_) {
    const u64 group = access.lanes & low_bits(group_lanes_) << first;
    if (group != 0 && !are_consecutive(access, group)) scattered_lanes += std::popcount(group);
  }
  const u32 scattered_bytes = std::min(scattered_lanes * lane_bytes, access.bytes);
  const memory::Ticks ticks =
      scattered_bytes * scattered_ticks_per_byte_ + (access.bytes - scattered_bytes) * ticks_per_byte_;
  return std::max<u32>(address_cycles_, ceil_div(ticks, memory::kTicksPerCycle));
}

u32 Coalescer::tag_cycles(const exec::Access& access, u32 lane_bytes) const {
  u32 look_ups = 0;
  for (u32 first = 0; first < isa::kMaxWaveSize; first += kQuadLanes) {
    if ((access.lanes >> first & low_bits(kQuadLanes)) == 0) continue;
    const Quad quad = quad_of(access, first);
    if (extent(quad) + access.piece_bytes > quad_bytes_) look_ups += lines_in_busiest_bank(quad, line_shift_, banks_);
  }
  return look_ups == 0 ? 0 : look_ups * bank_cycles_ * ceil_div(lane_bytes, access.piece_bytes);
}

}  // namespace lanewise::core
