// A compute unit between two quanta, as a run that may not finish sees it.
#include <algorithm>

#include "sim/core/compute_unit.h"

namespace lanewise::core {
namespace {

using exec::Activity;
using stats::Stall;

constexpr Cycles kStarvingCycles = 20'000;

Activity activity_of(const ResidentWave& wave) {
  if (wave.ending) return Activity::Ended;
  if (wave.at_barrier) return Activity::AtBarrier;
  if (wave.over_limit) return Activity::HeldBack;
  return wave.vm.holds_wave() || wave.lgkm.holds_wave() ? Activity::WaitsForMemory : Activity::Runs;
}

}  // namespace

bool ComputeUnit::is_changing_waves() const {
  return !arrivals_.empty() ||
         std::ranges::any_of(groups_, [](const auto& group) { return group->resident != group->running; });
}

exec::UnitAtRest ComputeUnit::at_rest(Cycles now) {
  stores_.settle();
  exec::UnitAtRest unit;
  for (const auto& group : groups_) {
    if (group->resident == 0) continue;
    std::vector<exec::WaveAtRest>& waves = unit.emplace_back(exec::GroupAtRest{&group->state, group->index}).waves;
    for (const ResidentWave& wave : group->waves) {
      const Activity activity = activity_of(wave);
      const bool starves =
          activity == Activity::Runs && wave.ready_at + kStarvingCycles < now && !simds_[wave.simd].is_fair();
      waves.push_back({activity, wave.last_pc, wave.simd, starves});
    }
  }
  return unit;
}

void ComputeUnit::cut_short(Cycles now, const LaunchContexts& contexts) {
  contexts_ = &contexts;
  for (const Simd& simd : simds_) {
    for (u32 position = 0; position < simd.size(); ++position) {
      ResidentWave& wave = simd.wave(position);
      charge_wait(wave, now);
      LaunchContext& context = context_of(wave);
      context.timing.wave_cycles += wave.ready_at - wave.placed_at;
      context.last_wave_end = std::max({context.last_wave_end, wave.ready_at, now});
      context.unfinished_waves += wave.ending ? 0 : 1;
    }
  }
  for (const auto& group : groups_) {
    if (group->resident == 0 || !group->launch->is_observed) continue;
    report_group(*group, std::ranges::max_element(group->waves, {}, &ResidentWave::ready_at)->ready_at);
  }
}

// A wait is otherwise charged only when it ends.
void ComputeUnit::charge_wait(ResidentWave& wave, Cycles now) {
  if (wave.at_barrier || wave.over_limit) {
    hold(wave, wave.at_barrier ? Stall::Barrier : Stall::WaveLimit, now);
  } else if (wave.vm.holds_wave() || wave.lgkm.holds_wave()) {
    wait_for(wave, (wave.vm.holds_wave() ? wave.vm : wave.lgkm).oldest(), now);
  } else if (const Pipe pipe = next_pipe(wave); pipe != Pipe::None) {
    hold(wave, kBusyCauses[static_cast<size_t>(pipe)], now);
  }
}

}  // namespace lanewise::core
