// One HBM channel with its slice of the Infinity Cache, which is write-back. There are no banks, rows or refresh:
// the configured bandwidth is the sustained one.
#pragma once

#include <optional>

#include "sim/config/machine.h"
#include "sim/memory/launch_slot.h"
#include "sim/memory/tag_array.h"
#include "sim/memory/throughput.h"

namespace lanewise::memory {

class alignas(64) MemoryChannel {
 public:
  explicit MemoryChannel(const config::Machine& machine);

  // Returns when the transfer is complete. Calls come in order of time.
  Cycles transfer(Line line, bool write, Cycles time, LaunchSlot launch = 0);

  void preload(Line line);  // Puts the line in the cache at no cost.
  void prefetch(Line line) {
    if (tags_) tags_->set_of(line).prefetch();
  }
  void take_traffic(stats::MemoryTraffic& sum, LaunchSlot launch = 0);

 private:
  Cycles use_hbm(Cycles time, LaunchSlot launch);

  u32 line_bytes_;
  u32 cache_cycles_;
  u32 hbm_cycles_;
  Ticks cache_line_ticks_;
  Ticks hbm_line_ticks_;
  Throughput cache_port_;
  Throughput hbm_;
  std::optional<TagArray> tags_;
  TrafficByLaunch cache_traffic_;
  TrafficByLaunch hbm_traffic_;
};

}  // namespace lanewise::memory
