#include "sim/sampling/sampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "isa/interrupt.h"
#include "sim/exec/executor.h"
#include "sim/sampling/split_launch.h"

namespace lanewise::sampling {
namespace {

// Beyond a short run, whole launches are timed while the timed share stays below this.
constexpr f64 kWholeLaunchShare = 1.0 / 24;
// A sample may use this much of what is left of a short run, so runs just beyond one are estimated from more.
constexpr f64 kFirstSampleShare = 0.75;
constexpr f64 kShapesPerDoubling = 24;
// Counts from half of the groups are noisier than those from all.
constexpr f64 kSameWorkByHalf = 2 * History::kSameWork;

// These bound the host's memory.
constexpr size_t kMostHistories = 1024;
constexpr size_t kMostModels = 4;
constexpr f64 kMostModelChips = 1.5;  // In compute units.
constexpr size_t kMostCachedBuffers = 256;

auto identity_of(const config::Machine& small) {
  return std::tuple(small.gpu.xcds, small.gpu.cus_per_xcd, small.infinity_cache.size_bytes,
                    small.l2.keep_between_launches);
}

}  // namespace

Sampler::Sampler(const config::Machine& machine, gpu::Gpu& gpu, gpu::GpuOptions options, u64 short_run)
    : machine_(machine), gpu_(gpu), options_(std::move(options)), short_run_(short_run) {}

Sampled Sampler::run(const exec::Launch& launch, const exec::FunctionalOptions& functional, stats::Timing& timing) {
  const exec::FloatScope float_scope;
  Sampled sampled = choose_and_run({launch, functional, timing, history_of(launch)});
  executed_ += sampled.execution.wave_instructions;
  simulated_ += sampled.simulated_instructions;
  return sampled;
}

History& Sampler::history_of(const exec::Launch& launch) {
  const Shape shape = {&launch.kernel(), launch.request().group, launch.lds_bytes(),
                       std::lround(kShapesPerDoubling * std::log2(launch.group_count()))};
  if (histories_.size() >= kMostHistories && !histories_.contains(shape)) histories_.clear();
  return histories_[shape];
}

Sampled Sampler::choose_and_run(const Job& job) {
  const exec::Launch& launch = job.launch;
  History& history = job.history;
  const bool may_skip = executed_ > short_run_ && !history.is_due();
  if (launch.group_count() > 1 && !groups_may_interact(launch)) {
    if (!may_skip || history.probe.wave_instructions == 0) history.probe = probe(launch);
    const f64 allowed = short_run_ + kWholeLaunchShare * executed_ - simulated_;
    if (!may_skip && history.probe.wave_instructions <= allowed) return time_whole(job);
    const Miniature miniature =
        plan_miniature(machine_, launch, history.probe, kFirstSampleShare * (1.0 * short_run_ - simulated_));
    if (miniature.groups.size() <= launch.group_count() / 2) return split(job, miniature, may_skip);
  }
  return may_skip ? skipped(job, exec::run_functional(launch, job.functional)) : time_whole(job);
}

Sampled Sampler::time_whole(const Job& job) {
  // The census goes on from the kernel's earlier launches. The rest must be this launch's alone.
  stats::Timing timing{.cycles = job.timing.cycles, .census = std::exchange(job.timing.census, {})};
  stats::Execution execution = gpu_.run(job.launch, timing);
  job.timing.census = std::move(timing.census);
  timing.cycles -= job.timing.cycles;

  Measurement measurement(job.launch.program(), execution, timing);
  measurement.add_to(job.timing);
  job.history.add_timed(std::move(measurement), execution);
  const u64 instructions = execution.wave_instructions;
  return {std::move(execution), instructions};
}

// Half of the launch shows whether its work has been seen before, while the sample can still be timed.
Sampled Sampler::split(const Job& job, const Miniature& miniature, bool may_skip) {
  SplitLaunch launch(machine_, job.launch, miniature, job.functional);
  launch.run_half(0);
  if (is_interrupted()) return cut_short(job, launch);
  const f64 factor = 1.0 * job.launch.group_count() / launch.finished_groups();
  if (may_skip &&
      job.history.nearest(launch.execution(), factor).distance_to(launch.execution(), factor) <= kSameWorkByHalf) {
    launch.skip_sample();
    launch.run_half(1);
    return skipped(job, launch.execution());
  }
  launch.time_sample(model_for(miniature));
  launch.run_half(1);
  if (is_interrupted()) return cut_short(job, launch);
  Measurement estimate = launch.estimate();
  account(job, estimate);
  job.history.add_timed(std::move(estimate), launch.execution());
  return {launch.execution(), launch.simulated_instructions()};
}

Sampled Sampler::cut_short(const Job& job, const SplitLaunch& launch) {
  const Measurement estimate = launch.estimate_so_far();
  estimate.add_to(job.timing);
  estimate.fill_census(job.timing);
  return {launch.execution(), launch.simulated_instructions()};
}

Sampled Sampler::skipped(const Job& job, stats::Execution execution) {
  account(job, job.history.nearest(execution).scaled_to(execution, machine_.cu.wave_issue_cycles));
  job.history.add_skipped(execution);
  return {.execution = std::move(execution)};
}

void Sampler::account(const Job& job, const Measurement& estimate) {
  gpu_.skip(job.launch, estimate.cycles);
  estimate.add_to(job.timing);
  estimate.fill_census(job.timing);
}

gpu::Gpu& Sampler::model_for(const Miniature& miniature) {
  const auto known = std::ranges::find(models_, identity_of(miniature.machine),
                                       [](const Model& model) { return identity_of(model.machine); });
  if (known != models_.end()) {
    models_.splice(models_.begin(), models_, known);
  } else {
    models_.emplace_front(miniature.machine, options_);
    const auto units = [&] {
      u64 sum = 0;
      for (const Model& model : models_) sum += model.machine.gpu.cus();
      return sum;
    };
    while (models_.size() > kMostModels || units() > kMostModelChips * machine_.gpu.cus()) models_.pop_back();
  }
  Model& model = models_.front();
  if (model.cached.size() > kMostCachedBuffers) model.cached.clear();
  for (const auto& [address, bytes] : miniature.cached) {
    if (model.cached.emplace(address, bytes).second) model.gpu.fill(address, bytes);
  }
  return model.gpu;
}

}  // namespace lanewise::sampling
