// Runs launches in the way that the run's options ask for, and logs, traces and shows their progress.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "sim/config/config.h"
#include "sim/exec/functional.h"
#include "sim/exec/launch.h"
#include "sim/exec/thread_pool.h"
#include "sim/gpu/gpu.h"
#include "sim/report/progress.h"
#include "sim/report/trace.h"
#include "sim/runtime/host_wait.h"
#include "sim/runtime/launch_log.h"
#include "sim/runtime/run_options.h"
#include "sim/sampling/launch_choice.h"
#include "sim/sampling/sampler.h"

namespace lanewise::runtime {

class LaunchRunner {
 public:
  // `config` must outlive it.
  LaunchRunner(const config::Config& config, const RunOptions& options);
  LaunchRunner(const LaunchRunner&) = delete;
  LaunchRunner& operator=(const LaunchRunner&) = delete;

  // For when can_overlap(). `advance` is the Gpu's, and logs a launch that it reports as finished.
  gpu::Ticket start(const exec::Launch& launch);
  std::optional<gpu::Finished> advance(Cycles until);

  using State = exec::FunctionalRun::State;

  // Runs a launch that has the chip to itself, and returns whether it has ended. In a functional run it is set aside if
  // it is stuck, and takes turns with any that have been.
  bool run(const exec::Launch& launch);
  State resume(const exec::Launch& launch);

  // The report, if all launches have just been found stuck.
  std::optional<std::string> take_deadlock();
  HostWait& host_wait() { return host_wait_; }

  // After is_interrupted(): logs what the launches have done, and throws Interrupted.
  [[noreturn]] void stop();
  void drop_all();  // After an error.

  // Launches that are not timed whole must take turns.
  bool can_overlap() const { return gpu_ && !sampler_ && !choice_; }

  gpu::Gpu* gpu() { return gpu_ ? &*gpu_ : nullptr; }  // Null in a functional run.
  stats::Result result();

 private:
  exec::FunctionalOptions functional_options(const exec::Launch& launch);
  void run_left_out(const exec::Launch& launch);
  stats::Execution run_sampled(const exec::Launch& launch);
  stats::Execution run_traced(const exec::Launch& launch);
  void show_progress(u64 finished_groups);

  struct Started {
    const exec::Launch* launch = nullptr;
    KernelLog* log = nullptr;
  };

  struct SetAside {
    SetAside(const exec::Launch& launch, KernelLog& log, exec::FunctionalOptions options)
        : launch(launch), log(log), run(launch, std::move(options)) {}

    const exec::Launch& launch;
    KernelLog& log;
    exec::FunctionalRun run;
  };

  void note_interrupt(const std::string& report);
  void finish(const Started& started, const gpu::Finished& finished);
  void trace_group(const stats::GroupSpan& group);

  const config::Config& config_;
  exec::ThreadPool threads_;
  LaunchLog log_;
  report::ProgressLine progress_;
  KernelLog* running_ = nullptr;
  u64 running_groups_ = 0;
  std::map<gpu::Ticket, Started> started_;
  std::map<u64, SetAside> set_aside_;  // By dispatch id.
  HostWait host_wait_;
  std::string interrupted_waves_;
  std::optional<report::TraceWriter> trace_;
  std::optional<gpu::Gpu> gpu_;
  std::optional<sampling::Sampler> sampler_;
  std::optional<sampling::LaunchChoice> choice_;
  stats::LeftOutResult left_out_;
};

}  // namespace lanewise::runtime
