// Hands one XCD's share of each launch's work-groups to its compute units.
#pragma once

#include <vector>

#include "sim/core/compute_unit.h"
#include "sim/memory/throughput.h"

namespace lanewise::gpu {

// Each launch is dispatched at the full rate. Room goes to the one whose next group has been ready for longest.
class Dispatcher {
 public:
  Dispatcher(const config::Machine& machine, u32 xcd);

  void connect(core::ComputeUnit& unit) { units_.push_back(&unit); }
  void begin_launch(const core::PlacedLaunch& launch, Cycles start);

  // Fills the room that there was at `begin`.
  void run(Cycles begin, Cycles end);
  Cycles next_event() const;

 private:
  struct Share {
    const core::PlacedLaunch* launch = nullptr;
    u64 next_group = 0;
    u64 end_group = 0;
    u64 group_step = 0;
    memory::Ticks group_ticks = 0;
    memory::Throughput rate;
    size_t next_unit = 0;
    bool found_no_room = false;  // In this quantum.
  };

  Share* next_share(Cycles end);
  core::ComputeUnit* choose_unit(Share& share);

  config::Dispatch config_;
  u32 xcd_;
  u32 xcds_;
  std::vector<core::ComputeUnit*> units_;
  std::vector<Share> shares_;  // Those with groups left, oldest first.
};

}  // namespace lanewise::gpu
