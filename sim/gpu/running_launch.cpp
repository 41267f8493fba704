#include "sim/gpu/running_launch.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace lanewise::gpu {
namespace {

// Everything that compute units count.
void add(const stats::Timing& part, stats::Timing& sum) {
  sum.wave_cycles += part.wave_cycles;
  for (size_t pc = 0; pc < part.instructions.size(); ++pc) {
    sum.instructions[pc].add_own(part.instructions[pc]);
    sum.instructions[pc].waited_for += part.instructions[pc].waited_for;
  }
  for (size_t level = 0; level < stats::kLevels; ++level) sum.memory.levels[level] += part.memory.levels[level];
  sum.datapath += part.datapath;
}

}  // namespace

RunningLaunch::RunningLaunch(const config::Machine& machine, const exec::Launch& launch, stats::Timing& sum,
                             u32 threads)
    : placed(machine, launch), machine_(machine), sum_(sum), shares_(threads) {
  shares_[0] = std::make_unique<Share>(machine, launch, &sum);
}

void RunningLaunch::add_observer(stats::GroupObserver observer) {
  if (!observer) return;
  observers_.push_back(std::move(observer));
  placed.is_observed = true;
}

core::LaunchContext& RunningLaunch::context(u32 thread) {
  if (!shares_[thread]) shares_[thread] = std::make_unique<Share>(machine_, launch(), nullptr);
  return shares_[thread]->context;
}

u64 RunningLaunch::finished_groups() const {
  u64 groups = 0;
  for (const auto& share : shares_) groups += share ? share->context.finished_groups : 0;
  return groups;
}

Cycles RunningLaunch::last_wave_end() const {
  Cycles end = start;
  for (const auto& share : shares_) end = std::max(end, share ? share->context.last_wave_end : 0);
  return end;
}

void RunningLaunch::report_groups() {
  if (!placed.is_observed) return;
  std::vector<core::EndedGroup> groups;
  for (const auto& share : shares_) {
    if (!share) continue;
    std::ranges::move(share->context.ended_groups, std::back_inserter(groups));
    share->context.ended_groups.clear();
  }
  std::ranges::sort(groups, {}, [](const core::EndedGroup& group) {
    return std::tuple(group.span.xcd, group.span.unit, group.span.end, group.span.index);
  });
  for (core::EndedGroup& group : groups) {
    group.span.waves = group.waves;
    for (const stats::GroupObserver& observer : observers_) observer(group.span);
  }
}

Finished RunningLaunch::finish(Cycles end) {
  Finished finished = {ticket, start, end, shares_[0]->context.executor.statistics()};
  for (size_t thread = 1; thread < shares_.size(); ++thread) {
    if (!shares_[thread]) continue;
    finished.execution += shares_[thread]->context.executor.statistics();
    add(shares_[thread]->own, sum_);
  }
  // They come in the order in which a thread first met them.
  for (stats::InstructionTiming& each : sum_.instructions) std::ranges::sort(each.waits, {}, &stats::Wait::instruction);
  sum_.cycles += end - start;
  return finished;
}

}  // namespace lanewise::gpu
