#include "sim/sampling/schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace lanewise::sampling {
namespace {

constexpr f64 kNoEnd = std::numeric_limits<f64>::infinity();
constexpr int kFittingSteps = 6;

class Unit {
 public:
  size_t groups() const { return running_.size(); }

  void place(f64 now, const GroupWork& work, const Pace& pace) {
    advance(now);
    const f64 cycles = std::max(1.0, work.longest_wave * pace.latency);
    running_.push_back({.cycles_left = cycles, .load = work.total * pace.throughput / cycles});
    share_out();
  }

  void finish_next() {
    advance(next_end);
    running_.erase(running_.begin() + next_);
    share_out();
  }

  f64 next_end = kNoEnd;

 private:
  struct Group {
    f64 cycles_left = 0;  // At full speed.
    f64 load = 0;         // The share of the unit that full speed takes.
    f64 speed = 0;
  };

  void advance(f64 now) {
    for (Group& group : running_) group.cycles_left -= group.speed * (now - now_);
    now_ = now;
  }

  void share_out() {
    f64 free = 1;
    next_end = kNoEnd;
    for (Group& group : running_) {
      group.speed = group.load <= free ? 1 : free / group.load;
      free = std::max(0.0, free - group.load);
      const f64 end = group.speed > 0 ? now_ + std::max(0.0, group.cycles_left) / group.speed : kNoEnd;
      if (end >= next_end) continue;
      next_end = end;
      next_ = &group - running_.data();
    }
  }

  std::vector<Group> running_;  // Oldest first.
  size_t next_ = 0;
  f64 now_ = 0;
};

class Die {
 public:
  Die(const Schedule& schedule, const Pace& pace)
      : pace_(pace),
        slots_(schedule.slots),
        placement_(schedule.machine.dispatch.cu_placement),
        interval_(std::max(schedule.machine.dispatch.group_cycles,
                           schedule.machine.dispatch.wave_cycles * schedule.group_waves)),
        units_(schedule.machine.gpu.cus_per_xcd) {}

  // Returns when it starts.
  f64 place(const GroupWork& work) {
    Unit* unit = unit_with_room();
    if (unit == nullptr) {
      unit = &*std::ranges::min_element(units_, {}, &Unit::next_end);
      now_ = unit->next_end;
      unit->finish_next();
    }
    unit->place(now_, work, pace_);
    return std::exchange(now_, now_ + interval_);
  }

  f64 drain() {
    f64 end = 0;
    for (Unit& unit : units_) {
      for (; unit.groups() > 0; unit.finish_next()) end = std::max(end, unit.next_end);
    }
    return end;
  }

 private:
  Unit* unit_with_room() {
    Unit* best = nullptr;
    size_t index = placement_ == config::CuPlacement::FillFirst ? 0 : next_unit_;
    for (size_t tried = 0; tried < units_.size(); ++tried) {
      Unit& unit = units_[index];
      if (++index == units_.size()) index = 0;
      while (unit.next_end <= now_) unit.finish_next();
      if (unit.groups() >= (best != nullptr ? best->groups() : slots_)) continue;
      best = &unit;
      next_unit_ = index;
      if (placement_ != config::CuPlacement::LeastLoaded) break;
    }
    return best;
  }

  Pace pace_;
  u32 slots_;
  config::CuPlacement placement_;
  f64 interval_;
  std::vector<Unit> units_;
  size_t next_unit_ = 0;
  f64 now_ = 0;
};

}  // namespace

u32 die_of(const config::Machine& machine, u64 group, u64 groups) {
  const u64 xcds = machine.gpu.xcds;
  return machine.dispatch.xcd_placement == config::XcdPlacement::Interleaved ? group % xcds : group * xcds / groups;
}

f64 Schedule::cycles(const Pace& pace, std::vector<f64>* starts) const {
  std::vector<Die> dies(machine.gpu.xcds, Die(*this, pace));
  for (u64 index = 0; index < groups.size(); ++index) {
    const f64 start = dies[die_of(machine, index, groups.size())].place(groups[index]);
    if (starts != nullptr) starts->push_back(start);
  }
  f64 end = 0;
  for (Die& die : dies) end = std::max(end, die.drain());
  return end;
}

// It starts from units that are never idle, which is the slowest pace that could explain the measurement.
Pace Schedule::fit(f64 latency, f64 measured) const {
  f64 instructions = 0;
  for (const GroupWork& group : groups) instructions += group.total;
  Pace pace{latency, measured * std::min<f64>(machine.gpu.cus(), groups.size()) / instructions};
  for (int step = 0; step < kFittingSteps; ++step) {
    const f64 correction = measured / cycles(pace);
    if (std::abs(correction - 1) < 0.002) break;
    pace.throughput *= correction;
  }
  return pace;
}

}  // namespace lanewise::sampling
