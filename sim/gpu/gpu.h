// The timed GPU. It keeps simulated time and the contents of its caches from one operation to the next.
#pragma once

#include <functional>
#include <memory>

#include "sim/config/machine.h"
#include "sim/exec/launch.h"
#include "sim/stats/execution.h"
#include "sim/stats/timeline.h"
#include "sim/stats/timing.h"

namespace lanewise::memory {
class MemoryModel;
}

namespace lanewise::gpu {

struct Progress {
  u64 finished_groups = 0;  // Of the launch that is running.
  Cycles cycles = 0;        // Since it began.
};

struct GpuOptions {
  Cycles max_cycles = 0;  // For all launches together; going past it is a fault. Zero means no limit.

  // Called every few thousand steps of a compute unit. It may throw to stop the run.
  std::function<void(const Progress&)> progress;

  // Builds a replacement for the Infinity Cache and HBM; see sim/memory/memory_model.h.
  std::function<std::unique_ptr<memory::MemoryModel>(const config::Machine&)> make_memory;

  stats::GroupObserver observe_group;  // For a trace. It may throw, like `progress`.
};

// Any thread may use a Gpu, one at a time. Several may exist at once. After an error it is ready for the next launch.
class Gpu {
 public:
  explicit Gpu(const config::Machine& machine, GpuOptions options = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // Runs a launch to its end and adds its counts to `timing`, which may hold earlier launches of the same kernel.
  stats::Execution run(const exec::Launch& launch, stats::Timing& timing);

  // These take time and change what the caches hold. Moving the bytes is the caller's job.
  void copy_to_device(u64 address, u64 bytes);
  void copy_from_device(u64 bytes);
  void copy_within_device(u64 to, u64 from, u64 bytes);
  void fill(u64 address, u64 bytes);

  // Takes the time that recording an event takes, and returns the event's time stamp in seconds.
  f64 record_event();

  // Since the Gpu was made, with the overhead of launches, copies and events.
  Cycles now() const;
  f64 now_seconds() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::gpu
