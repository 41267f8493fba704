#include "sim/gpu/xcd.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

namespace lanewise::gpu {

Xcd::Xcd(const sc_core::sc_module_name& name, const config::Machine& machine, u32 index)
    : sc_module(name),
      machine_(machine),
      index_(index),
      dispatcher_("dispatcher", machine, index),
      l2_("l2", machine, index),
      wakes_(ceil_div(machine.gpu.cus_per_xcd, machine.scalar_l1.shared_by_cus), kNever),
      uses_(wakes_.size()) {
  for (u32 number = 0; number < wakes_.size(); ++number) {
    clusters_.push_back(std::make_unique<ClusterModule>(fmt::format("cluster{}", number).c_str()));
  }
}

void Xcd::build_units(u64 wanted) {
  const u32 shared_by = machine_.scalar_l1.shared_by_cus;
  for (; built_clusters_ < std::min<u64>(ceil_div(wanted, shared_by), clusters_.size()); ++built_clusters_) {
    const u32 first = built_clusters_ * shared_by;
    const u32 count = std::min(shared_by, machine_.gpu.cus_per_xcd - first);
    auto& place = clusters_[built_clusters_]->part;
    place = std::make_unique<core::Cluster>(machine_, index_, first, count, wakes_[built_clusters_]);
    core::Cluster& cluster = *place;
    l2().connect(cluster.scalar_l1().port());
    for (const auto& unit : cluster.units()) {
      l2().connect(unit->vector_l1().port());
      dispatcher_.part.connect(*unit);
    }
  }
}

void Xcd::begin_launch(const core::PlacedLaunch& launch, Cycles start) {
  // Units fill from the first, so a launch that is alone reaches no more of them than it has groups here.
  build_units(running_launches_ == 0 ? ceil_div(launch.launch.group_count(), machine_.gpu.xcds)
                                     : machine_.gpu.cus_per_xcd);
  running_launches_ |= 1U << launch.slot;
  for (size_t number = 0; number < built_clusters_; ++number) {
    if (std::exchange(uses_[number].since_last_launch, false)) clusters_[number]->part->begin_launch();
  }
  dispatcher_.part.begin_launch(launch, start);
  plan();
}

void Xcd::end_launch(core::LaunchSlot launch, stats::MemoryTraffic& sum) {
  const u32 bit = 1U << launch;
  running_launches_ &= ~bit;
  bool used = false;
  for (size_t number = 0; number < built_clusters_; ++number) {
    if ((uses_[number].launches & bit) == 0) continue;
    uses_[number].launches &= ~bit;
    clusters_[number]->part->take_traffic(launch, sum);
    used = true;
  }
  if (used) sum[stats::Level::L2] += l2().take_traffic(launch);
}

void Xcd::dispatch(Quantum quantum) {
  if (next_dispatch_ < quantum.end) dispatcher_.part.run(quantum.begin, quantum.end);
  awake_.clear();
  for (size_t number = 0; number < wakes_.size(); ++number) {
    if (wakes_[number] >= quantum.end) continue;
    awake_.push_back(clusters_[number]->part.get());
    uses_[number] = {.launches = running_launches_, .since_last_launch = true};
  }
}

void Xcd::plan() {
  next_dispatch_ = dispatcher_.part.next_event();
  next_event_ = std::min({next_dispatch_, l2().next_event(), std::ranges::min(wakes_)});
}

void Xcd::list_wave_pcs(core::LaunchSlot launch, std::vector<exec::Pc>& pcs) const {
  for (size_t number = 0; number < built_clusters_; ++number) {
    if ((uses_[number].launches >> launch & 1) == 0) continue;
    for (const auto& unit : clusters_[number]->part->units()) unit->list_wave_pcs(launch, pcs);
  }
}

void Xcd::list_units(std::vector<core::ComputeUnit*>& units) const {
  for (const auto& cluster : std::span(clusters_).first(built_clusters_)) {
    for (const auto& unit : cluster->part->units()) units.push_back(unit.get());
  }
}

}  // namespace lanewise::gpu
