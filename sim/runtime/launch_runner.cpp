#include "sim/runtime/launch_runner.h"

#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

#include "isa/interrupt.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {

LaunchRunner::LaunchRunner(const config::Config& config, const RunOptions& options)
    : config_(config), threads_(config.sim.threads), log_(config.machine), progress_(options.progress) {
  if (options.functional) return;
  const auto show = [this](const gpu::Progress& now) { show_progress(now.finished_groups); };
  gpu::GpuOptions gpu_options{
      .max_cycles = config.sim.max_cycles,
      .progress = show,
      .threads = &threads_,
      .on_deadlock = [this](const std::string& report) { host_wait_.wait(report, HostWait::Calls::Refused); },
      .on_interrupt = [this](const std::string& report) { note_interrupt(report); }};
  if (const TraceRequest& request = options.trace; !request.path.empty()) {
    trace_.emplace(request.path, report::parse_trace_filter(request.filter), request.limit_bytes, config.machine.gpu,
                   request.name);
    gpu_options.observe_group = [this](const stats::GroupSpan& group) { trace_group(group); };
  }
  gpu_.emplace(config.machine, gpu_options);
  if (options.sample) sampler_.emplace(config.machine, *gpu_, std::move(gpu_options));
  if (!options.time_only.empty()) choice_.emplace(options.time_only);
}

bool LaunchRunner::run(const exec::Launch& launch) {
  if (!gpu_) {
    set_aside_.try_emplace(launch.request().dispatch_id, launch, log_.add(launch), functional_options(launch));
    State state = resume(launch);
    while (state == State::Running && set_aside_.size() == 1) state = resume(launch);
    return state == State::Ended;
  }
  running_groups_ = launch.group_count();
  const auto erase_line = llvm::make_scope_exit([&] { progress_.clear(); });
  if (choice_ && !choice_->choose(launch.kernel().name)) {
    run_left_out(launch);
    return true;
  }
  running_ = &log_.add(launch);
  running_->execution += sampler_ ? run_sampled(launch)
                         : trace_ ? run_traced(launch)
                                  : gpu_->run(launch, running_->timing);
  return true;
}

LaunchRunner::State LaunchRunner::resume(const exec::Launch& launch) {
  const auto entry = set_aside_.find(launch.request().dispatch_id);
  running_ = &entry->second.log;
  running_groups_ = launch.group_count();
  const State state = entry->second.run.advance();
  if (state != State::Running) progress_.clear();
  if (state != State::Ended) return state;
  running_->execution += entry->second.run.take_execution();
  set_aside_.erase(entry);
  return state;
}

std::optional<std::string> LaunchRunner::take_deadlock() {
  if (gpu_) return gpu_->take_deadlock();
  std::string report;
  for (const auto& [id, each] : set_aside_) report += (report.empty() ? "" : "\n") + each.run.deadlock();
  return report.empty() ? std::nullopt : std::optional(report);
}

void LaunchRunner::note_interrupt(const std::string& report) {
  interrupted_waves_ += (interrupted_waves_.empty() ? "" : "\n") + report;
}

void LaunchRunner::stop() {
  while (!started_.empty()) advance(kNever);
  while (!set_aside_.empty()) resume(set_aside_.begin()->second.launch);
  throw Interrupted(interrupted_waves_.empty() ? "interrupted, with no kernel running" : interrupted_waves_);
}

void LaunchRunner::drop_all() {
  progress_.clear();
  set_aside_.clear();
  if (!started_.empty()) gpu_->drop_all();
  started_.clear();
  if (trace_) trace_->mark_partial(gpu_->now());
}

stats::Result LaunchRunner::result() {
  const bool partial = is_interrupted();
  if (trace_) partial ? trace_->mark_partial(gpu_->now()) : trace_->flush();  // A run without launches has a trace too.
  stats::Result result = log_.result(gpu_.has_value());
  result.partial = partial;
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
  const isa::Occupancy fit = isa::occupancy(target, launch.resource_use());
  return {.resident_groups = cus * fit.groups_per_cu,
          .max_wave_instructions = limit == 0 ? 0 : std::max(limit, done + 1) - done,
          .first_cycle = done,
          .progress = [this](u64 finished_groups, u64 /*instructions*/) { show_progress(finished_groups); },
          .threads = &threads_,
          .room = fmt::format(" (limited by {})", isa::limiter_name(fit.limiter)),
          .on_deadlock = [this](const std::string& report) { host_wait_.wait(report, HostWait::Calls::Refused); },
          .on_interrupt = [this](const std::string& report) { note_interrupt(report); }};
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
  gpu::Finished finished = gpu_->wait(gpu_->start(launch, running_->timing));
  trace_->end_launch(finished.begin, finished.end, launch.group_count());
  return std::move(finished.execution);
}

void LaunchRunner::show_progress(u64 finished_groups) {
  progress_.update(running_->summary.name, finished_groups, running_groups_);
}

}  // namespace lanewise::runtime
