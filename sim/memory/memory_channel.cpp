#include "sim/memory/memory_channel.h"

namespace lanewise::memory {

MemoryChannel::MemoryChannel(const config::Machine& machine)
    : line_bytes_(machine.gpu.line_bytes),
      cache_cycles_(machine.infinity_cache.latency_cycles),
      hbm_cycles_(machine.hbm.latency_cycles),
      cache_line_ticks_(to_ticks(line_bytes_ / machine.infinity_cache.bytes_per_cycle)),
      hbm_line_ticks_(to_ticks(line_bytes_ * machine.hbm.channels /
                               machine.gpu.bytes_per_cycle(machine.hbm.gigabytes_per_second))) {
  const u64 lines = machine.infinity_cache.size_bytes / line_bytes_ / machine.hbm.channels;
  if (lines == 0) return;
  tags_.emplace(lines, machine.infinity_cache.ways, machine.infinity_cache.replacement, machine.hbm.channels);
}

Cycles MemoryChannel::transfer(Line line, bool write, Cycles time, LaunchSlot launch) {
  if (!tags_) return use_hbm(time, launch) + cache_cycles_ + hbm_cycles_;

  const Cycles start = cache_port_.take(time, cache_line_ticks_);
  CacheSet set = tags_->set_of(line);
  LineState* present = set.use(line);
  cache_traffic_[launch].count(present != nullptr, line_bytes_);
  if (present) {
    if (write) present->dirty = 1;
    return start + cache_cycles_;
  }

  const auto [state, dirty_victim] = set.fill(line);
  state.dirty = write ? 1 : 0;
  Cycles ready = write ? start : use_hbm(start, launch) + hbm_cycles_;
  if (dirty_victim != kNoLine) ready = std::max(ready, use_hbm(start, launch));
  return ready + cache_cycles_;
}

void MemoryChannel::preload(Line line) {
  if (!tags_) return;
  CacheSet set = tags_->set_of(line);
  if (!set.use(line)) set.fill(line);
}

void MemoryChannel::take_traffic(stats::MemoryTraffic& sum, LaunchSlot launch) {
  sum[stats::Level::InfinityCache] += cache_traffic_.take(launch);
  sum[stats::Level::Hbm] += hbm_traffic_.take(launch);
}

Cycles MemoryChannel::use_hbm(Cycles time, LaunchSlot launch) {
  hbm_traffic_[launch].count(true, line_bytes_);
  return hbm_.take(time, hbm_line_ticks_);
}

}  // namespace lanewise::memory
