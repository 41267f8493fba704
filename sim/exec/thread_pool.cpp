#include "sim/exec/thread_pool.h"

#include <hwy/cache_control.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "isa/blocked_signals.h"
#include "sim/exec/executor.h"
#include "sim/exec/thread_name.h"

namespace lanewise::exec {
namespace {

using Clock = ThreadPool::Clock;

// After this long a waiting thread offers its core, which whoever is waited for may need.
constexpr auto kSpinTime = std::chrono::microseconds(60);
// Longer than most tasks, so that the end of a phase seldom has to wake a thread.
constexpr auto kAwakeTime = std::chrono::microseconds(500);
// Idle threads end, or they would keep alive a program whose own threads have all ended.
constexpr auto kIdleTime = std::chrono::milliseconds(500);

template <class Condition>
bool spin_until(Condition holds) {
  for (const Clock::time_point start = Clock::now(); !holds(); hwy::Pause()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > kAwakeTime) return false;
    if (waited > kSpinTime) std::this_thread::yield();
  }
  return true;
}

// How many forks lie between the first process and this one.
u32 fork_depth() {
  static std::atomic<u32> depth = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

// The indices that one thread has yet to begin.
class alignas(64) Run {
 public:
  void assign(u32 first, u32 end) { range_ = {first, end}; }

  std::optional<u32> take(bool from_front) {
    for (Range range = range_; range.first < range.end;) {
      const Range rest = from_front ? Range{range.first + 1, range.end} : Range{range.first, range.end - 1};
      if (range_.compare_exchange_weak(range, rest)) return from_front ? range.first : rest.end;
    }
    return std::nullopt;
  }

 private:
  struct alignas(8) Range {
    u32 first;
    u32 end;
  };

  std::atomic<Range> range_ = Range{0, 0};
};

}  // namespace

// A job is over when its tasks are, so nobody waits for a thread that the host has not let run.
class ThreadPool::Crew {
 public:
  explicit Crew(u32 size) : runs_(size), members_(size - 1) {}

  ~Crew() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    posted_.notify_all();
    for (Member& member : members_) {
      if (member.thread.joinable()) member.thread.join();
    }
  }

  bool is_of_this_process() const { return fork_depth_ == fork_depth(); }

  // Returns the time that all threads spent on the tasks.
  Clock::duration run(u32 count, Task task) {
    task_ = task;
    work_ = 0;
    unfinished_ = count;
    const u64 size = runs_.size();
    for (u64 thread = 0; thread < size; ++thread) {
      runs_[thread].assign(ceil_div(thread * count, size), ceil_div((thread + 1) * count, size));
    }
    ++job_;
    if (awake_ < members_.size()) wake_members();
    take_part(0);

    const auto finished = [this] { return unfinished_ == 0; };
    if (!spin_until(finished)) {
      std::unique_lock lock(mutex_);
      caller_sleeps_ = true;
      finished_.wait(lock, finished);
      caller_sleeps_ = false;
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return Clock::duration(work_);
  }

 private:
  struct Member {
    std::thread thread;
    bool alive = false;
  };

  void wake_members() {
    std::unique_lock lock(mutex_);
    for (u32 index = 0; index < members_.size() && can_start_threads_; ++index) {
      if (!members_[index].alive) start(index);
    }
    lock.unlock();
    posted_.notify_all();
  }

  void start(u32 index) {
    Member& member = members_[index];
    if (member.thread.joinable()) member.thread.join();
    try {
      const BlockedSignals blocked;  // The host program's are for its own threads.
      member.thread = std::thread([this, index] { serve(index); });
      member.alive = true;
    } catch (const std::system_error&) {
      can_start_threads_ = false;  // Those that there are take the tasks of the missing ones.
    }
  }

  void serve(u32 index) {
    name_own_thread();
    const FloatScope float_scope;
    ++awake_;
    while (true) {
      const u64 seen = job_;
      take_part(index + 1);
      if (spin_until([&] { return job_ != seen; })) continue;
      std::unique_lock lock(mutex_);
      --awake_;
      if (!posted_.wait_for(lock, kIdleTime, [&] { return job_ != seen || stopping_; }) || stopping_) {
        members_[index].alive = false;
        return;
      }
      ++awake_;
    }
  }

  // The job cannot end while this thread holds one of its tasks, so `task_` is read only after taking one.
  void take_part(u32 thread) {
    const Clock::time_point start = Clock::now();
    u32 done = 0;
    for (u32 offset = 0; offset < runs_.size(); ++offset) {
      Run& run = runs_[(thread + offset) % runs_.size()];
      for (; const std::optional<u32> index = run.take(offset == 0); ++done) perform(*index, thread);
    }
    if (done == 0) return;
    work_ += (Clock::now() - start).count();
    if (unfinished_.fetch_sub(done) != done || !caller_sleeps_) return;
    const std::scoped_lock lock(mutex_);
    finished_.notify_one();
  }

  void perform(u32 index, u32 thread) {
    try {
      task_(index, thread);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (failure_ && failed_index_ < index) return;
      failure_ = std::current_exception();
      failed_index_ = index;
    }
  }

  const u32 fork_depth_ = fork_depth();
  std::vector<Run> runs_;
  Task task_;
  alignas(64) std::atomic<u64> job_ = 0;
  alignas(64) std::atomic<u32> unfinished_ = 0;
  std::atomic<Clock::rep> work_ = 0;
  std::atomic<u32> awake_ = 0;
  std::atomic<bool> caller_sleeps_ = false;

  std::mutex mutex_;  // For what follows.
  std::condition_variable posted_;
  std::condition_variable finished_;
  std::vector<Member> members_;
  bool can_start_threads_ = true;
  bool stopping_ = false;
  std::exception_ptr failure_;
  u32 failed_index_ = 0;
};

ThreadPool::ThreadPool(u32 threads, Clock::duration worth_sharing)
    : size_(std::max(threads, 1U)), worth_sharing_(worth_sharing) {}

// A fork copies the crew without its threads, and perhaps with its mutex locked, so the child must not touch it.
ThreadPool::~ThreadPool() {
  if (crew_ && !crew_->is_of_this_process()) std::ignore = crew_.release();
}

ThreadPool::Crew& ThreadPool::crew() {
  if (crew_ && !crew_->is_of_this_process()) std::ignore = crew_.release();
  if (!crew_) crew_ = std::make_unique<Crew>(size_);
  return *crew_;
}

void ThreadPool::run(Loop& loop, u32 count, Task task) {
  const auto run_alone = [&] {
    for (u32 index = 0; index < count; ++index) task(index, 0);
  };
  if (size_ == 1 || count == 0) return run_alone();
  const Clock::time_point start = Clock::now();
  if (count == 1 || threads_for(loop) == 1) {
    run_alone();
    loop.work = Clock::now() - start;
    return;
  }
  loop.work = crew().run(count, task);
  shared_work_ += loop.work;
  shared_elapsed_ += Clock::now() - start;
}

f64 ThreadPool::serial_share() const {
  if (shared_work_ == Clock::duration::zero()) return 1;
  const f64 serial = std::max(elapsed_ - shared_elapsed_, Clock::duration::zero()).count();
  return serial / (serial + shared_work_.count());
}

}  // namespace lanewise::exec
