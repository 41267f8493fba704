#include "sim/core/coalescer.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "sim/exec/for_each_lane.h"

namespace lanewise::core {
namespace {

constexpr u32 kQuadLanes = 4;
using Quad = std::array<u64, kQuadLanes>;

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
  const u64* addresses = &access.lane_addresses[first_lane];
  const u64 leader = addresses[std::countr_zero(active)];
  Quad quad;
  for (u32 i = 0; i < kQuadLanes; ++i) quad[i] = (active >> i & 1) != 0 ? addresses[i] : leader;
  return quad;
}

u64 extent(const Quad& quad) { return std::ranges::max(quad) - std::ranges::min(quad); }

u32 lines_in_busiest_bank(const Quad& quad, u32 line_shift, u32 banks) {
  std::array<u8, config::kMaxL1Banks> lines = {};
  u32 most = 0;
  for (u32 i = 0; i < kQuadLanes; ++i) {
    const u64 line = quad[i] >> line_shift;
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

AccessTime Coalescer::time(const exec::Access& access) const {
  const u32 least = transfer_cycles(access.bytes, 0);
  if (access.contiguous) return {least, least, 0};
  const u32 scattered = transfer_cycles(0, access.bytes) == least ? 0 : scattered_bytes(access);
  const u32 transfer = transfer_cycles(access.bytes - scattered, scattered);
  const u32 cycles = std::max(transfer, tag_cycles(access));
  return {transfer, cycles, cycles - std::min(cycles, std::max(least, access.line_count))};
}

u32 Coalescer::transfer_cycles(u32 consecutive_bytes, u32 scattered_bytes) const {
  const memory::Ticks ticks = consecutive_bytes * ticks_per_byte_ + scattered_bytes * scattered_ticks_per_byte_;
  return std::max<u32>(address_cycles_, ceil_div(ticks, memory::kTicksPerCycle));
}

u32 Coalescer::scattered_bytes(const exec::Access& access) const {
  u32 lanes = 0;
  for (u32 first = 0; first < isa::kMaxWaveSize; first += group_lanes_) {
    const u64 group = access.lanes & low_bits(group_lanes_) << first;
    if (group != 0 && !are_consecutive(access, group)) lanes += std::popcount(group);
  }
  return access.bytes * lanes / std::popcount(access.lanes);
}

u32 Coalescer::tag_cycles(const exec::Access& access) const {
  u32 look_ups = 0;
  for (u32 first = 0; first < isa::kMaxWaveSize; first += kQuadLanes) {
    if ((access.lanes >> first & low_bits(kQuadLanes)) == 0) continue;
    const Quad quad = quad_of(access, first);
    if (extent(quad) + access.piece_bytes > quad_bytes_) look_ups += lines_in_busiest_bank(quad, line_shift_, banks_);
  }
  if (look_ups == 0) return 0;
  const u32 pieces = ceil_div(access.bytes, std::popcount(access.lanes) * access.piece_bytes);
  return look_ups * pieces * bank_cycles_;
}

u32 atomic_turns(const exec::Access& access, u32 line_bytes) {
  if (access.contiguous) return 1;
  llvm::SmallVector<u64, isa::kMaxWaveSize> words;
  exec::for_each_lane(access.lanes, [&](u32 lane) { words.push_back(access.lane_addresses[lane]); });
  std::ranges::sort(words);
  u32 turns = 0;
  u32 on_word = 0;
  u32 most_in_line = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    on_word = i > 0 && words[i] == words[i - 1] ? on_word + 1 : 1;
    most_in_line = std::max(most_in_line, on_word);
    const bool ends_line = i + 1 == words.size() || (words[i] ^ words[i + 1]) >= line_bytes;
    if (ends_line) turns += std::exchange(most_in_line, 0);
  }
  return std::max(1U, turns / access.line_count);
}

}  // namespace lanewise::core
