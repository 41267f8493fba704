#include "sim/gpu/dispatcher.h"

#include <algorithm>

namespace lanewise::gpu {

Dispatcher::Dispatcher(const config::Machine& machine, u32 xcd)
    : config_(machine.dispatch), xcd_(xcd), xcds_(machine.gpu.xcds) {}

void Dispatcher::begin_launch(const exec::Launch& launch, Cycles start) {
  next_unit_ = 0;
  const u64 groups = launch.group_count();
  const auto run_start = [&](u64 xcd) { return xcd * (groups / xcds_) + std::min(xcd, groups % xcds_); };
  const bool interleaved = config_.xcd_placement == config::XcdPlacement::Interleaved;
  next_group_ = interleaved ? xcd_ : run_start(xcd_);
  end_group_ = interleaved ? groups : run_start(xcd_ + 1);
  group_step_ = interleaved ? xcds_ : 1;
  const f64 full_waves = ceil_div(launch.group_size(), isa::kMaxWaveSize);
  group_ticks_ = memory::to_ticks(std::max(config_.group_cycles, config_.wave_cycles * full_waves));
  rate_ = {};
  rate_.take(start, 0);
}

void Dispatcher::run(Cycles begin, Cycles end) {
  for (; next_group_ < end_group_ && rate_.free_at() < end; next_group_ += group_step_) {
    core::ComputeUnit* unit = choose_unit();
    if (!unit) return;
    unit->place(next_group_, rate_.take(begin, group_ticks_));
  }
}

Cycles Dispatcher::next_event() const {
  if (next_group_ >= end_group_) return kNever;
  return std::ranges::any_of(units_, &core::ComputeUnit::has_room) ? rate_.free_at() : kNever;
}

core::ComputeUnit* Dispatcher::choose_unit() {
  core::ComputeUnit* best = nullptr;
  size_t index = config_.cu_placement == config::CuPlacement::FillFirst ? 0 : next_unit_;
  for (size_t tried = 0; tried < units_.size(); ++tried) {
    core::ComputeUnit* unit = units_[index];
    if (++index == units_.size()) index = 0;
    if (!unit->has_room() || (best && unit->free_slots() <= best->free_slots())) continue;
    best = unit;
    next_unit_ = index;
    if (config_.cu_placement != config::CuPlacement::LeastLoaded) break;
  }
  return best;
}

}  // namespace lanewise::gpu
