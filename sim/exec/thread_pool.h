// The host threads of one simulation. The thread that calls takes part, as number 0.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>
#include <memory>

#include "isa/types.h"

namespace lanewise::exec {

// Threads start when first needed, end when left idle, and start afresh in the child of a fork. Any one thread at a
// time may use a pool, but a task may not.
class ThreadPool {
 public:
  using Clock = std::chrono::steady_clock;
  using Task = llvm::function_ref<void(u32 index, u32 thread)>;

  // What a loop that runs again and again cost last time, which decides whether it is shared this time.
  struct Loop {
    Clock::duration work = {};
  };

  // Counts its lifetime as simulation, for serial_share().
  class Stopwatch {
   public:
    explicit Stopwatch(ThreadPool& pool) : pool_(pool) {}
    ~Stopwatch() { pool_.elapsed_ += Clock::now() - start_; }
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;

   private:
    ThreadPool& pool_;
    Clock::time_point start_ = Clock::now();
  };

  // Less work than `worth_sharing` is done sooner alone.
  explicit ThreadPool(u32 threads = 1, Clock::duration worth_sharing = std::chrono::microseconds(30));
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  u32 size() const { return size_; }
  u32 threads_for(const Loop& loop) const { return loop.work >= worth_sharing_ ? size_ : 1; }

  // Calls `task` for each index below `count`, under a FloatScope if the caller holds one. Each thread begins with the
  // same run of indices every time, and then takes from the ends of the others' runs. If tasks throw, the caller gets
  // the exception of the lowest index, as it would alone.
  void run(Loop& loop, u32 count, Task task);

  // The part of all work so far that was not shared: 1 with one thread.
  f64 serial_share() const;

 private:
  class Crew;

  Crew& crew();

  u32 size_;
  Clock::duration worth_sharing_;
  Clock::duration elapsed_ = {};
  Clock::duration shared_elapsed_ = {};
  Clock::duration shared_work_ = {};
  std::unique_ptr<Crew> crew_;
};

}  // namespace lanewise::exec
