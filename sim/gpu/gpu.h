// The timed GPU. It keeps simulated time and the contents of its caches from one operation to the next.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "sim/config/machine.h"
#include "sim/exec/launch.h"
#include "sim/gpu/operation.h"
#include "sim/stats/execution.h"
#include "sim/stats/timeline.h"
#include "sim/stats/timing.h"

namespace lanewise::exec {
class ThreadPool;
}

namespace lanewise::memory {
class MemoryModel;
}

namespace lanewise::gpu {

struct Progress {
  u64 finished_groups = 0;  // Of the oldest launch that is running.
  Cycles cycles = 0;        // Since it began.
  Ticket ticket = 0;
};

struct GpuOptions {
  Cycles max_cycles = 0;  // For all launches together; going past it is a fault. Zero means no limit.

  // Called every few thousand steps of a compute unit. It may throw to stop the run.
  std::function<void(const Progress&)> progress;

  // Builds a replacement for the Infinity Cache and HBM; see sim/memory/memory_model.h.
  std::function<std::unique_ptr<memory::MemoryModel>(const config::Machine&)> make_memory;

  stats::GroupObserver observe_group;  // For a trace. It may throw, like `progress`.

  // Null for the calling thread alone. Results are the same either way, and the functions above are called only on the
  // calling thread.
  exec::ThreadPool* threads = nullptr;

  // Gets the report of a deadlock in wait(), and returns if the host may have changed memory. Without it that is a
  // fault.
  std::function<void(const std::string& report)> on_deadlock;
  // An interrupt ends every launch early, with the counts so far. This hears where their waves were.
  std::function<void(const std::string& report)> on_interrupt;
};

// Any thread may use a Gpu, one at a time. Several may exist at once. An error in a running launch drops every
// operation that has not been reported as finished, and leaves the Gpu ready for the next.
class Gpu {
 public:
  explicit Gpu(const config::Machine& machine, GpuOptions options = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // Operations overlap. Each begins at `earliest` or now(), whichever is later, with the host's overhead; to order two,
  // start the second when the first has finished. Nothing runs before advance() or wait().
  //
  // A launch adds its counts to `timing`, which may hold other launches of the same kernel. Both must live until it has
  // finished. `observe_group` sees this launch's groups, besides the one in the options.
  Ticket start(const exec::Launch& launch, stats::Timing& timing, Cycles earliest = 0,
               stats::GroupObserver observe_group = {});
  // A transfer takes time and changes what the caches hold. Moving the bytes is the caller's job.
  Ticket start(const Transfer& transfer, Cycles earliest = 0);
  Ticket start_event(Cycles earliest = 0);  // Its `end` is the time stamp.

  // Moves now() to the end of the next operation to finish, and reports it. Returns nothing if none ends by `until`,
  // which then becomes now() unless it is kNever. So it also returns nothing while all waves are stuck.
  std::optional<Finished> advance(Cycles until = kNever);
  std::optional<std::string> take_deadlock();  // The report, if they were found so since the last call.
  void drop_all();                             // As after an error.
  Finished wait(Ticket ticket);                // Others that finish meanwhile are kept for advance().

  // Each of these starts an operation and waits for it.
  stats::Execution run(const exec::Launch& launch, stats::Timing& timing);
  void copy_to_device(u64 address, u64 bytes);
  void copy_from_device(u64 bytes);
  void copy_within_device(u64 to, u64 from, u64 bytes);
  void fill(u64 address, u64 bytes);
  f64 record_event();  // Returns the time stamp in seconds.

  // Lets the time pass of a launch that is not simulated but is taken to last `cycles`. It counts towards max_cycles.
  void skip(const exec::Launch& launch, Cycles cycles);

  // The host has waited for what has finished. Returns when it can go on, which is now() if it had nothing to wait for.
  Cycles wake_host();

  // Since the Gpu was made, with the overhead of launches, copies and events.
  Cycles now() const;
  f64 now_seconds() const { return seconds(now()); }
  f64 seconds(Cycles cycles) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::gpu
