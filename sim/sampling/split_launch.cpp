#include "sim/sampling/split_launch.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "isa/interrupt.h"

namespace lanewise::sampling {
namespace {

constexpr u64 kMostScheduledRounds = 100;
constexpr u64 kLongestBlock = 37;  // A prime, so that the halves do not follow the grid's columns.

// The group at `position` among those that are not in `sample`.
u64 outside(const std::vector<u64>& sample, u64 position) {
  const auto is_before = [&](const u64& group) { return group - (&group - sample.data()) <= position; };
  return position + (std::ranges::partition_point(sample, is_before) - sample.begin());
}

}  // namespace

SplitLaunch::SplitLaunch(const config::Machine& machine, const exec::Launch& launch, const Miniature& miniature,
                         const exec::FunctionalOptions& options)
    : machine_(machine), launch_(launch), miniature_(miniature), options_(options), sorted_sample_(miniature.groups) {
  std::ranges::sort(sorted_sample_);
  work_.by_die.resize(machine.gpu.xcds);
  if (launch.group_count() <= kMostScheduledRounds * options.resident_groups)
    work_.by_group.resize(launch.group_count());
}

exec::GroupSelection SplitLaunch::sample() const {
  return {miniature_.groups.size(), [this](u64 position) { return miniature_.groups[position]; }};
}

// The halves take turns at blocks of groups.
void SplitLaunch::run_half(u32 half) {
  const u64 rest = launch_.group_count() - miniature_.groups.size();
  const u64 block = std::clamp<u64>(rest / 64, 1, kLongestBlock);
  const u64 first_half = rest / (2 * block) * block + std::min(rest % (2 * block), block);
  run_functional({half == 0 ? first_half : rest - first_half, [=, this](u64 position) {
                    return outside(sorted_sample_, position + (position / block + half) * block);
                  }});
}

void SplitLaunch::skip_sample() { run_functional(sample()); }

void SplitLaunch::run_functional(exec::GroupSelection groups) {
  if (groups.count == 0 || (is_interrupted() && finished_groups_ > 0)) return;
  exec::FunctionalOptions options = options_;
  options.first_cycle += execution_.wave_instructions;
  if (options_.progress) {
    options.progress = [&](u64 finished, u64 instructions) {
      options_.progress(finished_groups_ + finished, execution_.wave_instructions + instructions);
    };
  }
  options.observe_group = [this](u64 index, u64 total, u64 longest) {
    record(index, {static_cast<f32>(total), static_cast<f32>(longest)});
  };
  const exec::Launch part(launch_, std::move(groups));
  execution_ += exec::run_functional(part, options);
  finished_groups_ += part.group_count();
}

void SplitLaunch::time_sample(gpu::Gpu& gpu) {
  const std::vector<u64>& groups = miniature_.groups;
  std::unordered_map<u64, size_t> positions;
  for (const u64 group : groups) positions.emplace(group, positions.size());
  std::vector<GroupWork> work(groups.size());
  std::vector<f64> starts(groups.size());
  Cycles last_end = 0;
  const auto observe = [&](const stats::GroupSpan& group) {
    const size_t position = positions.at(group.index);
    for (const stats::WaveSpan& wave : group.waves) {
      work[position].total += wave.instructions;
      work[position].longest_wave = std::max<f32>(work[position].longest_wave, wave.instructions);
    }
    record(group.index, work[position]);
    starts[position] = group.begin;
    last_end = std::max(last_end, group.end);
  };
  const exec::Launch part(launch_, sample());
  stats::Timing timing;
  const gpu::Finished finished = gpu.wait(gpu.start(part, timing, 0, observe));
  sample_.emplace(TimedSample{.measurement = {launch_.program(), finished.execution, timing},
                              .traffic = timing.memory,
                              .write_back_cycles = finished.end - last_end,
                              .work = std::move(work),
                              .starts = std::move(starts)});
  execution_ += finished.execution;
  finished_groups_ += part.group_count();
}

void SplitLaunch::record(u64 group, const GroupWork& work) {
  work_.by_die[die_of(machine_, group, launch_.group_count())] += work.total;
  if (!work_.by_group.empty()) work_.by_group[group] = work;
}

Measurement SplitLaunch::estimate() const {
  Measurement whole = sample_->measurement.scaled_to(execution_, machine_.cu.wave_issue_cycles);
  whole.cycles = extrapolate(machine_, launch_, work_, whole, miniature_.machine, *sample_);
  return whole;
}

Measurement SplitLaunch::estimate_so_far() const {
  if (!sample_) return {launch_.program(), execution_, {}};
  Measurement part = sample_->measurement.scaled_to(execution_, machine_.cu.wave_issue_cycles);
  part.cycles = std::max(sample_->measurement.cycles, part.cycles * miniature_.machine.gpu.cus() / machine_.gpu.cus());
  return part;
}

}  // namespace lanewise::sampling
