#include "sim/gpu/modules.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise::gpu {

Xcd::Xcd(const sc_core::sc_module_name& name, Quantum& quantum, const config::Machine& machine, u32 index)
    : sc_module(name),
      quantum_(quantum),
      reverse_(machine.stepping.reverse_units),
      dispatcher_("dispatcher", quantum, machine, index),
      l2_("l2", quantum, machine, index),
      wakes_(ceil_div(machine.gpu.cus_per_xcd, machine.scalar_l1.shared_by_cus), kNever) {
  for (u32 number = 0; number < wakes_.size(); ++number) {
    const u32 first = number * machine.scalar_l1.shared_by_cus;
    const u32 count = std::min(machine.scalar_l1.shared_by_cus, machine.gpu.cus_per_xcd - first);
    clusters_.push_back(std::make_unique<Module<core::Cluster>>(fmt::format("cluster{}", number).c_str(), quantum,
                                                                machine, index, first, count, wakes_[number]));
    core::Cluster& cluster = clusters_.back()->part;
    l2().connect(cluster.scalar_l1().port());
    for (const auto& unit : cluster.units()) {
      l2().connect(unit->vector_l1().port());
      dispatcher_.part.connect(*unit);
    }
  }
}

void Xcd::begin_launch(core::LaunchContext& context, Cycles start) {
  for (const auto& cluster : clusters_) cluster->part.begin_launch(context);
  dispatcher_.part.begin_launch(context.launch, start);
}

Cycles Xcd::next_event() {
  next_dispatch_ = dispatcher_.part.next_event();
  return std::min({next_dispatch_, l2().next_event(), std::ranges::min(wakes_)});
}

void Xcd::wake_dispatcher() {
  if (next_dispatch_ < quantum_.end) dispatcher_.wake();
}

size_t Xcd::wake_clusters() {
  stepped_.clear();
  for (size_t number = 0; number < wakes_.size(); ++number) {
    if (wakes_[number] < quantum_.end) stepped_.push_back(clusters_[number].get());
  }
  for (size_t i = 0; i < stepped_.size(); ++i) stepped_[reverse_ ? stepped_.size() - 1 - i : i]->wake();
  return stepped_.size();
}

void Xcd::wake_l2() {
  if (!stepped_.empty() || l2().next_event() < quantum_.end) l2_.wake();
}

void Xcd::list_stores(std::vector<exec::StoreBuffer*>& stores) const {
  for (const auto* cluster : stepped_) {
    for (const auto& unit : cluster->part.units()) {
      if (!unit->stores().empty()) stores.push_back(&unit->stores());
    }
  }
}

void Xcd::take_traffic(stats::MemoryTraffic& sum) {
  for (const auto& cluster : clusters_) cluster->part.take_traffic(sum);
  sum[stats::Level::L2] += l2().take_traffic();
}

void Xcd::list_wave_pcs(std::vector<exec::Pc>& pcs) const {
  for (const auto& cluster : clusters_) {
    for (const auto& unit : cluster->part.units()) unit->list_wave_pcs(pcs);
  }
}

void Xcd::describe_waves(std::vector<std::string>& lines, size_t most) const {
  for (const auto& cluster : clusters_) {
    for (const auto& unit : cluster->part.units()) unit->describe_waves(lines, most);
  }
}

}  // namespace lanewise::gpu
