// Runs every work-group of every launch, but times only some. docs/sampling.md has the method.
#pragma once

#include <list>
#include <map>
#include <set>
#include <tuple>

#include "sim/exec/functional.h"
#include "sim/gpu/gpu.h"
#include "sim/sampling/history.h"
#include "sim/sampling/miniature.h"

namespace lanewise::sampling {

class SplitLaunch;

struct Sampled {
  stats::Execution execution;      // Exact.
  u64 simulated_instructions = 0;  // Those that were timed.
};

class Sampler {
 public:
  // A run of up to this many wave instructions is timed in full.
  static constexpr u64 kShortRun = 4'000'000;

  // `gpu` times whole launches and keeps the clock; `options` are for the miniatures. The references must outlive it.
  Sampler(const config::Machine& machine, gpu::Gpu& gpu, gpu::GpuOptions options, u64 short_run = kShortRun);

  // Adds the launch's cycles and counters, measured or estimated, to `timing`.
  Sampled run(const exec::Launch& launch, const exec::FunctionalOptions& functional, stats::Timing& timing);

 private:
  // The kernel, the group's size and LDS, and roughly the number of groups.
  using Shape = std::tuple<const isa::Kernel*, std::array<u32, 3>, u32, int>;

  struct Job {
    const exec::Launch& launch;
    const exec::FunctionalOptions& functional;
    stats::Timing& timing;
    History& history;
  };

  struct Model {
    explicit Model(const config::Machine& small, const gpu::GpuOptions& options)
        : machine(small), gpu(small, options) {}

    config::Machine machine;
    gpu::Gpu gpu;
    std::set<std::pair<u64, u64>> cached;  // Buffers, by address and size.
  };

  History& history_of(const exec::Launch& launch);
  Sampled choose_and_run(const Job& job);
  Sampled time_whole(const Job& job);
  Sampled split(const Job& job, const Miniature& miniature, bool may_skip);
  static Sampled cut_short(const Job& job, const SplitLaunch& launch);
  Sampled skipped(const Job& job, stats::Execution execution);
  void account(const Job& job, const Measurement& estimate);
  gpu::Gpu& model_for(const Miniature& miniature);

  const config::Machine& machine_;
  gpu::Gpu& gpu_;
  gpu::GpuOptions options_;
  u64 short_run_;
  u64 executed_ = 0;
  u64 simulated_ = 0;
  std::map<Shape, History> histories_;
  std::list<Model> models_;  // Most recently used first.
};

}  // namespace lanewise::sampling
