// Hands one XCD's share of the work-groups to its compute units.
#pragma once

#include <vector>

#include "sim/core/compute_unit.h"
#include "sim/memory/throughput.h"

namespace lanewise::gpu {

class Dispatcher {
 public:
  Dispatcher(const config::Machine& machine, u32 xcd);

  void connect(core::ComputeUnit& unit) { units_.push_back(&unit); }
  void begin_launch(const exec::Launch& launch, Cycles start);

  // Fills the room that there was at `begin`.
  void run(Cycles begin, Cycles end);
  Cycles next_event() const;

 private:
  core::ComputeUnit* choose_unit();

  config::Dispatch config_;
  u32 xcd_;
  u32 xcds_;
  std::vector<core::ComputeUnit*> units_;
  size_t next_unit_ = 0;
  u64 next_group_ = 0;
  u64 end_group_ = 0;
  u64 group_step_ = 0;
  memory::Ticks group_ticks_ = 0;
  memory::Throughput rate_;
};

}  // namespace lanewise::gpu
