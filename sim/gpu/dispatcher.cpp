#include "sim/gpu/dispatcher.h"

#include <algorithm>

namespace lanewise::gpu {

Dispatcher::Dispatcher(const config::Machine& machine, u32 xcd)
    : config_(machine.dispatch), xcd_(xcd), xcds_(machine.gpu.xcds) {}

void Dispatcher::begin_launch(const core::PlacedLaunch& launch, Cycles start) {
  const u64 groups = launch.launch.group_count();
  const auto run_start = [&](u64 xcd) { return xcd * (groups / xcds_) + std::min(xcd, groups % xcds_); };
  const bool interleaved = config_.xcd_placement == config::XcdPlacement::Interleaved;
  const f64 full_waves = ceil_div(launch.launch.group_size(), isa::kMaxWaveSize);
  Share share = {.launch = &launch,
                 .next_group = interleaved ? xcd_ : run_start(xcd_),
                 .end_group = interleaved ? groups : run_start(xcd_ + 1),
                 .group_step = interleaved ? xcds_ : 1,
                 .group_ticks = memory::to_ticks(std::max(config_.group_cycles, config_.wave_cycles * full_waves))};
  share.rate.take(start, 0);
  if (share.next_group < share.end_group) shares_.push_back(share);
}

void Dispatcher::run(Cycles begin, Cycles end) {
  for (Share& share : shares_) share.found_no_room = false;
  while (Share* share = next_share(end)) {
    core::ComputeUnit* unit = choose_unit(*share);
    share->found_no_room = unit == nullptr;
    if (!unit) continue;
    unit->place(*share->launch, share->next_group, share->rate.take(begin, share->group_ticks));
    share->next_group += share->group_step;
    if (share->next_group >= share->end_group) shares_.erase(shares_.begin() + (share - shares_.data()));
  }
}

Cycles Dispatcher::next_event() const {
  Cycles next = kNever;
  for (const Share& share : shares_) {
    const auto has_room = [&](core::ComputeUnit* unit) { return unit->has_room(*share.launch); };
    if (std::ranges::any_of(units_, has_room)) next = std::min(next, share.rate.free_at());
  }
  return next;
}

Dispatcher::Share* Dispatcher::next_share(Cycles end) {
  Share* first = nullptr;
  for (Share& share : shares_) {
    if (!share.found_no_room && share.rate.free_at() < (first ? first->rate.free_at() : end)) first = &share;
  }
  return first;
}

core::ComputeUnit* Dispatcher::choose_unit(Share& share) {
  const core::PlacedLaunch& launch = *share.launch;
  core::ComputeUnit* best = nullptr;
  size_t index = config_.cu_placement == config::CuPlacement::FillFirst ? 0 : share.next_unit;
  for (size_t tried = 0; tried < units_.size(); ++tried) {
    core::ComputeUnit* unit = units_[index];
    if (++index == units_.size()) index = 0;
    if (!unit->has_room(launch) || (best && unit->free_slots(launch) <= best->free_slots(launch))) continue;
    best = unit;
    share.next_unit = index;
    if (config_.cu_placement != config::CuPlacement::LeastLoaded) break;
  }
  return best;
}

}  // namespace lanewise::gpu
