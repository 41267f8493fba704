#include "sim/sampling/split_launch.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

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
    : machine_(machine), launch_(launch), miniature_(miniature), options_(options) {
  if (launch.group_count() <= kMostScheduledRounds * options.resident_groups) work_.resize(launch.group_count());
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
                    return outside(miniature_.groups, position + (position / block + half) * block);
                  }});
}

void SplitLaunch::skip_sample() { run_functional(sample()); }

void SplitLaunch::run_functional(exec::GroupSelection groups) {
  if (groups.count == 0) return;
  exec::FunctionalOptions options = options_;
  options.first_cycle += execution_.wave_instructions;
  if (options_.progress) {
    options.progress = [&](u64 finished, u64 instructions) {
      options_.progress(finished_groups_ + finished, execution_.wave_instructions + instructions);
    };
  }
  if (!work_.empty()) {
    options.observe_group = [&](u64 index, u64 total, u64 longest) {
      work_[index] = {static_cast<f32>(total), static_cast<f32>(longest)};
    };
  }
  const exec::Launch part(launch_, std::move(groups));
  execution_ += exec::run_functional(part, options);
  finished_groups_ += part.group_count();
}

void SplitLaunch::time_sample(gpu::Gpu& gpu) {
  Cycles last_end = 0;
  const auto observe = [&](const stats::GroupSpan& group) {
    last_end = std::max(last_end, group.end);
    if (work_.empty()) return;
    GroupWork& work = work_[group.index];
    for (const stats::WaveSpan& wave : group.waves) {
      work.total += wave.instructions;
      work.longest_wave = std::max<f32>(work.longest_wave, wave.instructions);
    }
  };
  const exec::Launch part(launch_, sample());
  stats::Timing timing;
  const gpu::Finished finished = gpu.wait(gpu.start(part, timing, 0, observe));
  sample_.emplace(launch_.program(), finished.execution, timing);
  sample_traffic_ = timing.memory;
  sample_running_ = timing.cycles - (finished.end - last_end);
  execution_ += finished.execution;
  finished_groups_ += part.group_count();
}

Measurement SplitLaunch::estimate() const {
  Measurement whole = sample_->scaled_to(execution_, machine_.cu.wave_issue_cycles);
  const f64 factor = growth(whole);
  whole.cycles = std::llround(sample_running_ * factor + write_back_cycles(factor));
  return whole;
}

// How many times as long as the sample's the launch's groups run. The coarse model is used only for this ratio, so
// what it gets wrong about both cancels.
f64 SplitLaunch::growth(const Measurement& whole) const {
  const config::Machine& small = miniature_.machine;
  if (work_.empty()) {
    return 1.0 * whole.wave_instructions() / sample_->wave_instructions() * small.gpu.cus() / machine_.gpu.cus();
  }
  std::vector<GroupWork> sample_work;
  for (const u64 group : miniature_.groups) sample_work.push_back(work_[group]);
  const u32 slots = group_slots(machine_, launch_);
  const f64 waves = ceil_div(launch_.group_size(), isa::kMaxWaveSize);
  const Schedule sampled{small, slots, waves, sample_work};
  const Pace pace = sampled.fit(sample_->unhindered_cycles_per_instruction(), sample_running_);
  return Schedule{machine_, slots, waves, work_}.cycles({whole.unhindered_cycles_per_instruction(), pace.throughput}) /
         sampled.cycles(pace);
}

// The last write-back grows with the launch only until L2 is full. What is written earlier instead costs time in so
// far as memory is the bottleneck.
f64 SplitLaunch::write_back_cycles(f64 growth) const {
  const config::Machine& small = miniature_.machine;
  const f64 measured = sample_->cycles - sample_running_;
  const f64 hbm_bytes = sample_traffic_[stats::Level::Hbm].bytes;
  const f64 fabric_bytes = std::max({1.0, hbm_bytes, 1.0 * sample_traffic_[stats::Level::InfinityCache].bytes});
  const f64 l2_bytes = 1.0 * machine_.l2.size_bytes * small.gpu.cus() / machine_.gpu.cus_per_xcd;
  const f64 at_the_end = std::min(growth, l2_bytes / std::min<f64>(fabric_bytes, small.l2.size_bytes * small.gpu.xcds));
  const f64 busy = std::max(fabric_bytes / (small.l2.fabric_bytes_per_cycle * small.l2.channels * small.gpu.xcds),
                            hbm_bytes / small.gpu.bytes_per_cycle(small.hbm.gigabytes_per_second));
  return measured * (at_the_end + (growth - at_the_end) * std::min(1.0, busy / sample_->cycles));
}

}  // namespace lanewise::sampling
