#include "sim/core/cluster.h"

#include <utility>

namespace lanewise::core {

Cluster::Cluster(const config::Machine& machine, u32 xcd, u32 first, u32 count, Cycles& wake)
    : wake_(wake), scalar_l1_(memory::L1Cache::scalar_shape(machine), wake) {
  for (u32 index = first; index < first + count; ++index) {
    units_.push_back(std::make_unique<ComputeUnit>(machine, xcd, index, scalar_l1_, wake));
  }
}

void Cluster::begin_launch(LaunchContext& context) {
  scalar_l1_.invalidate();
  for (const auto& unit : units_) unit->begin_launch(context);
}

void Cluster::run(Cycles begin, Cycles end) {
  memory::prefetch(&scalar_l1_);
  for (const auto& unit : units_) memory::prefetch(unit.get());
  scalar_l1_.receive();
  wake_ = kNever;
  for (const auto& unit : units_) {
    unit->run(begin, end);
    wake_ = std::min(wake_, unit->next_event());
  }
}

void Cluster::take_traffic(stats::MemoryTraffic& sum) {
  sum[stats::Level::ScalarL1] += std::exchange(scalar_l1_.traffic(), {});
  for (const auto& unit : units_) sum[stats::Level::VectorL1] += std::exchange(unit->vector_l1().traffic(), {});
}

}  // namespace lanewise::core
