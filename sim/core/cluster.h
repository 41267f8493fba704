// The compute units that share a scalar L1 and an instruction cache. Within a quantum a cluster sees nothing of any
// other, so clusters may be stepped in any order, or at once.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/core/compute_unit.h"

namespace lanewise::core {

class Cluster {
 public:
  // Holds units [first, first + count) of an XCD, and keeps `wake` at the time by which run() must be called.
  Cluster(const config::Machine& machine, u32 xcd, u32 first, u32 count, Cycles& wake);

  void begin_launch();
  void run(Cycles begin, Cycles end, const LaunchContexts& contexts);
  void list_stores(std::vector<exec::StoreBuffer*>& stores) const;  // Of the last run, in order of unit.
  void take_traffic(LaunchSlot launch, stats::MemoryTraffic& sum);

  memory::L1Cache& scalar_l1() { return scalar_l1_; }
  std::span<const std::unique_ptr<ComputeUnit>> units() const { return units_; }

 private:
  Cycles& wake_;
  bool has_stores_ = false;
  std::vector<std::unique_ptr<ComputeUnit>> units_;
  memory::L1Cache scalar_l1_;
  memory::InstructionCache instruction_cache_;
};

}  // namespace lanewise::core
