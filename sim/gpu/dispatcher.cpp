#include "sim/gpu/dispatcher.h"

#include <algorithm>

namespace lanewise::gpu {

Dispatcher::Dispatcher(const config::Machine& machine, u32 xcd)
    : config_(machine.dispatch), xcd_(xcd), xcds_(machine.gpu.xcds) {}

void Dispatcher::begin_launch(const exec::Launch& launch, Cycles start) {
  next_unit_ = 0;
  next_group_ = xcd_;
  group_count_ = launch.group_count();
  const f64 full_waves = ceil_div(launch.group_size(), isa::kMaxWaveSize);
  group_ticks_ = memory::to_ticks(std::max(config_.group_cycles, config_.wave_cycles * full_waves));
  rate_ = {};
  rate_.take(start, 0);
}

void Dispatcher::run(Cycles begin, Cycles end) {
  for (; next_group_ < group_count_ && rate_.free_at() < end; next_group_ += xcds_) {
    core::ComputeUnit* unit = next_with_room();
    if (!unit) return;
    unit->place(next_group_, rate_.take(begin, group_ticks_));
  }
}

Cycles Dispatcher::next_event() const {
  if (next_group_ >= group_count_) return kNever;
  return std::ranges::any_of(units_, &core::ComputeUnit::has_room) ? rate_.free_at() : kNever;
}

core::ComputeUnit* Dispatcher::next_with_room() {
  for (size_t tried = 0; tried < units_.size(); ++tried) {
    core::ComputeUnit* unit = units_[next_unit_];
    if (++next_unit_ == units_.size()) next_unit_ = 0;
    if (unit->has_room()) return unit;
  }
  return nullptr;
}

}  // namespace lanewise::gpu
