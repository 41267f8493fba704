#include "sim/core/cluster.h"

namespace lanewise::core {

Cluster::Cluster(const config::Machine& machine, u32 xcd, u32 first, u32 count, Cycles& wake)
    : wake_(wake), scalar_l1_(memory::L1Cache::scalar_shape(machine), wake), instruction_cache_(machine) {
  for (u32 index = first; index < first + count; ++index) {
    units_.push_back(std::make_unique<ComputeUnit>(machine, xcd, index, scalar_l1_, instruction_cache_, wake));
  }
}

void Cluster::begin_launch() {
  scalar_l1_.invalidate();
  for (const auto& unit : units_) unit->begin_launch();
}

void Cluster::run(Cycles begin, Cycles end, const LaunchContexts& contexts) {
  memory::prefetch(&scalar_l1_);
  for (const auto& unit : units_) memory::prefetch(unit.get());
  scalar_l1_.receive();
  Cycles wake = kNever;
  bool has_stores = false;
  for (const auto& unit : units_) {
    unit->run(begin, end, contexts);
    wake = std::min(wake, unit->next_event());
    has_stores |= !unit->stores().empty();
  }
  wake_ = wake;
  has_stores_ = has_stores;
}

void Cluster::list_stores(std::vector<exec::StoreBuffer*>& stores) const {
  if (!has_stores_) return;
  for (const auto& unit : units_) stores.push_back(&unit->stores());
}

void Cluster::take_traffic(LaunchSlot launch, stats::MemoryTraffic& sum) {
  sum[stats::Level::ScalarL1] += scalar_l1_.traffic().take(launch);
  for (const auto& unit : units_) sum[stats::Level::VectorL1] += unit->vector_l1().traffic().take(launch);
}

}  // namespace lanewise::core
