#include "sim/runtime/launch_runner.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {

LaunchRunner::LaunchRunner(const config::Config& config, const RunOptions& options)
    : config_(config), threads_(config.sim.threads), log_(config.machine), progress_(options.progress) {
  if (options.functional) return;
  const auto show = [this](const gpu::Progress& now) { show_progress(now.finished_groups); };
  gpu::GpuOptions gpu_options{.max_cycles = config.sim.max_cycles, .progress = show, .threads = &threads_};
  if (const TraceRequest& request = options.trace; !request.path.empty()) {
    trace_.emplace(request.path, report::parse_trace_filter(request.filter), request.limit_bytes, config.machine.gpu);
    gpu_options.observe_group = [this](const stats::GroupSpan& group) { trace_group(group); };
  }
  gpu_.emplace(config.machine, gpu_options);
  if (options.sample) sampler_.emplace(config.machine, *gpu_, std::move(gpu_options));
  if (!options.time_only.empty()) choice_.emplace(options.time_only);
}

void LaunchRunner::run(const exec::Launch& launch) {
  running_groups_ = launch.group_count();
  const auto erase_line = llvm::make_scope_exit([&] { progress_.clear(); });
  if (choice_ && !choice_->choose(launch.kernel().name)) return run_left_out(launch);
  running_ = &log_.add(launch);
  running_->execution += sampler_ ? run_sampled(launch)
                         : trace_ ? run_traced(launch)
                         : gpu_   ? gpu_->run(launch, running_->timing)
                                  : exec::run_functional(launch, functional_options(launch));
}

stats::Result LaunchRunner::result() {
  if (trace_) trace_->flush();  // A run without launches has a trace too.
  stats::Result result = log_.result(gpu_.has_value());
  if (sampler_) log_.add_sampling(result);
  if (choice_) result.left_out.emplace(left_out_).unmatched = choice_->unmatched();
  result.host.threads = threads_.size();
  result.host.serial_share = threads_.serial_share();
  return result;
}

exec::FunctionalOptions LaunchRunner::functional_options(const exec::Launch& launch) {
  const isa::Target target = config::target_of(config_.machine);
  const u64 cus = config_.machine.gpu.cus();
  // Without a clock, the limit counts the instructions that the chip's SIMDs could at best issue in that time.
  const u64 simds = cus * target.simds_per_cu;
  const u64 limit = std::min(config_.sim.max_cycles, ~u64{0} / simds) * simds;
  const u64 done = log_.wave_instructions() + left_out_.wave_instructions;
  return {.resident_groups = cus * isa::occupancy(target, launch.resource_use()).groups_per_cu,
          .max_wave_instructions = limit == 0 ? 0 : std::max(limit, done + 1) - done,
          .first_cycle = done,
          .progress = [this](u64 finished_groups, u64 /*instructions*/) { show_progress(finished_groups); },
          .threads = &threads_};
}

void LaunchRunner::run_left_out(const exec::Launch& launch) {
  const std::string name = stats::source_name(launch.kernel().name);
  exec::FunctionalOptions options = functional_options(launch);
  options.progress = [&](u64 finished, u64 /*instructions*/) { progress_.update(name, finished, running_groups_); };
  left_out_.wave_instructions += exec::run_functional(launch, options).wave_instructions;
  ++left_out_.launches;
}

stats::Execution LaunchRunner::run_sampled(const exec::Launch& launch) {
  sampling::Sampled sampled = sampler_->run(launch, functional_options(launch), running_->timing);
  running_->estimated_instructions += sampled.execution.wave_instructions - sampled.simulated_instructions;
  return std::move(sampled.execution);
}

stats::Execution LaunchRunner::run_traced(const exec::Launch& launch) {
  trace_->begin_launch(running_->summary.name, launch.request().dispatch_id);
  try {
    gpu::Finished finished = gpu_->wait(gpu_->start(launch, running_->timing));
    trace_->end_launch(finished.begin, finished.end, launch.group_count());
    return std::move(finished.execution);
  } catch (...) {
    trace_->flush();
    throw;
  }
}

void LaunchRunner::show_progress(u64 finished_groups) {
  progress_.update(running_->summary.name, finished_groups, running_groups_);
}

}  // namespace lanewise::runtime
