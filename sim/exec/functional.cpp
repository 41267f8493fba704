// A thread runs groups one after another, which keeps their state in the host's cache. One that is still going after
// its turn may be waiting for another, so it stays resident and others start beside it, as they would on the chip.
#include "sim/exec/functional.h"

#include <algorithm>
#include <bitset>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "isa/error.h"
#include "isa/interrupt.h"
#include "sim/exec/deadlock.h"
#include "sim/exec/executor.h"
#include "sim/exec/spin_probe.h"
#include "sim/exec/thread_pool.h"

namespace lanewise::exec {
namespace {

// In wave instructions.
constexpr u64 kWaveTurn = 4096;
constexpr u64 kGroupTurn = 65536;
// For both, while the groups that have started can only wait for those that have not.
constexpr u64 kHurriedTurn = 128;
constexpr u64 kGapBetweenLooks = 1 << 20;
constexpr u64 kShift = 16384;  // What a thread aims to run between two visits to the shared state.
constexpr u64 kWorthSharing = 8192;
constexpr u64 kProgressInterval = 1 << 20;
constexpr size_t kMostWaves = isa::kMaxGroupSize / 8;  // In a group of the narrowest.
constexpr u64 kNoLimit = ~u64{0};

struct Group {
  WorkGroup state;
  u64 position = 0;
  std::vector<u64> executed;  // By wave.
  std::bitset<kMostWaves> spinning;
};

struct FinishedGroup {
  u64 position;
  u64 wave_instructions;
  u64 longest_wave;
};

// What a thread does between two visits to the shared state: new groups [first, end), or one that has waited.
struct Shift {
  u64 first = 0;
  u64 end = 0;
  std::vector<std::unique_ptr<Group>> unfinished;
  std::vector<FinishedGroup> finished;
  bool is_hurried = false;
  u64 clock = 0;
  u64 executed = 0;
};

// One thread's part of a launch.
class Worker {
 public:
  Worker(const Launch& launch, bool concurrent)
      : launch_(launch), executor_(launch, {.concurrent = concurrent}), probe_(launch) {}

  void work(Shift& shift) {
    if (!shift.unfinished.empty()) {
      std::unique_ptr<Group> group = std::move(shift.unfinished.back());
      shift.unfinished.clear();
      return give_turn(std::move(group), shift);
    }
    for (u64 position = shift.first; position < shift.end; ++position) {
      std::unique_ptr<Group> group = spare_ ? std::move(spare_) : std::make_unique<Group>();
      group->state.start(launch_, launch_.group_at(position));
      group->position = position;
      group->spinning.reset();
      group->executed.assign(group->state.waves().size(), 0);
      give_turn(std::move(group), shift);
    }
  }

  u64 position() const { return position_; }  // Of the group that ran last.
  stats::Execution statistics() const { return executor_.statistics(); }

 private:
  void give_turn(std::unique_ptr<Group> group, Shift& shift) {
    position_ = group->position;
    if (!take_turn(*group, shift)) return shift.unfinished.push_back(std::move(group));
    FinishedGroup& finished = shift.finished.emplace_back(FinishedGroup{position_, 0, 0});
    for (const u64 executed : group->executed) {
      finished.wave_instructions += executed;
      finished.longest_wave = std::max(finished.longest_wave, executed);
    }
    spare_ = std::move(group);
  }

  // Returns whether the group has finished. A barrier waits only for waves that have not ended.
  bool take_turn(Group& group, Shift& shift) {
    const u64 wave_turn = shift.is_hurried ? kHurriedTurn : kWaveTurn;
    for (const u64 end = shift.executed + (shift.is_hurried ? kHurriedTurn : kGroupTurn); shift.executed < end;) {
      bool any_running = false;
      bool any_at_barrier = false;
      bool any_asleep = false;
      bool any_working = false;
      for (Wave& wave : group.state.waves()) {
        if (!wave.ended && !wave.at_barrier) {
          const u64 executed = run_wave(group, wave, shift.clock + shift.executed, wave_turn);
          shift.executed += executed;
          group.executed[wave.index] += executed;
          const bool running = !wave.ended && !wave.at_barrier;
          const bool working = running && !group.spinning[wave.index];
          any_running |= running;
          any_working |= working;
          any_asleep |= working && executed < wave_turn;
        }
        any_at_barrier |= wave.at_barrier;
      }
      if (any_asleep || (any_running && !any_working)) break;
      if (any_running) continue;
      if (!any_at_barrier) return true;
      for (Wave& wave : group.state.waves()) wave.at_barrier = false;
    }
    if (launch_.request().serve_host) launch_.request().serve_host();
    return false;
  }

  // One that spins gets a single try. Thousands may be queueing for a lock.
  u64 run_wave(Group& group, Wave& wave, u64 clock, u64 turn) {
    u64 executed = 0;
    if (group.spinning[wave.index]) {
      group.spinning[wave.index] = probe_.spins(executor_, wave, clock, executed);
      if (group.spinning[wave.index] || wave.ended || wave.at_barrier) return executed;
    }
    executed += executor_.run(wave, clock + executed, turn);
    if (executed >= turn && !wave.ended && !wave.at_barrier && probe_.may_spin(wave)) {
      group.spinning[wave.index] = probe_.spins(executor_, wave, clock, executed);
    }
    return executed;
  }

  const Launch& launch_;
  Executor executor_;
  SpinProbe probe_;
  std::unique_ptr<Group> spare_;
  u64 position_ = 0;
};

GroupAtRest at_rest(const Launch& launch, Group& group) {
  GroupAtRest view = {&group.state, launch.group_at(group.position)};
  for (const Wave& wave : group.state.waves()) {
    const Activity activity = wave.ended ? Activity::Ended : wave.at_barrier ? Activity::AtBarrier : Activity::Runs;
    view.waves.push_back({activity, wave.at_barrier ? wave.pc - 1 : wave.pc});
  }
  return view;
}

}  // namespace

// What the threads share: which groups have yet to start, and which are waiting for another turn.
class FunctionalRun::Runner {
 public:
  Runner(const Launch& launch, FunctionalOptions options)
      : launch_(launch),
        options_(std::move(options)),
        threads_(options_.threads ? *options_.threads : one_thread_),
        // A look stops every thread.
        watch_(kGapBetweenLooks * threads_.size() * std::min(threads_.size(), 4U)) {}

  State advance() {
    const FloatScope float_scope;
    const ThreadPool::Stopwatch stopwatch(threads_);
    if (is_stuck_ && !is_interrupted() && look()) return State::Stuck;
    run_until_look();
    if (finished_ == launch_.group_count()) return State::Ended;
    if (is_interrupted()) return cut_short();
    if (is_past_limit()) {
      fault("{}", describe(fmt::format("the run has passed sim.max_cycles, which left it {} wave instructions",
                                       options_.max_wave_instructions)));
    }
    // A launch that has waited once will soon wait again.
    if (look()) watch_.set_least_gap(kShift);
    return State::Running;
  }

  std::string describe(std::string_view cause) const {
    const FloatScope float_scope;
    const std::string room = fmt::format("the chip holds {} at a time{}", options_.resident_groups, options_.room);
    return describe_launch({launch_, finished_, may_start_group() ? std::string_view() : room}, cause, resident());
  }

  stats::Execution take_execution() { return std::move(total_); }

 private:
  void run_until_look() {
    // The host's services need memory at rest.
    const bool may_share = threads_.size() > 1 && !launch_.request().serve_host;
    is_look_due_ = false;
    work(true, false, may_share ? executed_ + kWorthSharing : kNoLimit);
    if (!must_stop() && finished_ < launch_.group_count()) {
      thread_count_ = threads_.size();
      ThreadPool::Loop loop = {.work = ThreadPool::Clock::duration::max()};
      threads_.run(loop, thread_count_, [&](u32 /*index*/, u32 thread) { work(thread == 0, true, kNoLimit); });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  std::vector<UnitAtRest> resident() const {
    std::vector<UnitAtRest> units;
    for (const auto& group : waiting_) units.push_back({at_rest(launch_, *group)});
    return units;
  }

  bool look() {
    is_hurried_ = watch_.are_stuck(resident(), executed_);
    return is_stuck_ = is_hurried_ && !may_start_group();
  }

  State cut_short() {
    if (options_.on_interrupt) options_.on_interrupt(describe("interrupted"));
    for (const auto& group : waiting_) total_.waves += std::ranges::count(group->state.waves(), false, &Wave::ended);
    return State::Ended;
  }

  u64 room() const { return std::max<u64>(options_.resident_groups, 1) - (started_ - finished_); }
  bool may_start_group() const { return started_ < launch_.group_count() && room() > 0; }
  bool is_past_limit() const {
    return options_.max_wave_instructions != 0 && executed_ > options_.max_wave_instructions;
  }
  bool must_stop() const { return failure_ || is_look_due_ || is_past_limit() || is_interrupted(); }

  // Returns once there is nothing left that another thread is not running, or `enough` instructions have run in all.
  void work(bool is_caller, bool concurrent, u64 enough) {
    Worker worker(launch_, concurrent);
    Shift shift;
    std::unique_lock lock(mutex_);
    try {
      while (executed_ < enough && begin(shift)) {
        lock.unlock();
        worker.work(shift);
        lock.lock();
        end(shift);
        if (is_caller) report_progress();
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      // Shifts begin in order and are seen through, so the lowest group to fail is the one that one thread would meet.
      if (failure_ && failed_position_ < worker.position()) return;
      failure_ = std::current_exception();
      failed_position_ = worker.position();
      return;
    }
    total_ += worker.statistics();
  }

  bool begin(Shift& shift) {
    is_look_due_ |= !waiting_.empty() && watch_.is_due(executed_, finished_);
    if (must_stop()) return false;
    const u64 unstarted = launch_.group_count() - started_;
    const u64 wanted = kShift * shift.finished.size() / std::max<u64>(shift.executed, 1);
    const u64 fair = std::min(unstarted, room()) / (2 * thread_count_);
    const u64 count = std::min({std::max<u64>(std::min(wanted, fair), 1), unstarted, room()});
    if (count == 0 && waiting_.empty()) return false;
    if (count == 0) {
      shift.unfinished.push_back(std::move(waiting_.front()));
      waiting_.pop_front();
    }
    shift.first = started_;
    shift.end = started_ += count;
    shift.finished.clear();
    shift.is_hurried = is_hurried_;
    shift.clock = options_.first_cycle + executed_;
    shift.executed = 0;
    return true;
  }

  void end(Shift& shift) {
    executed_ += shift.executed;
    finished_ += shift.finished.size();
    if (!shift.finished.empty()) is_hurried_ = false;
    for (std::unique_ptr<Group>& group : shift.unfinished) waiting_.push_back(std::move(group));
    shift.unfinished.clear();
    if (!options_.observe_group) return;
    for (const FinishedGroup& group : shift.finished) {
      options_.observe_group(launch_.group_at(group.position), group.wave_instructions, group.longest_wave);
    }
  }

  void report_progress() {
    if (!options_.progress || executed_ < next_report_) return;
    next_report_ = executed_ + kProgressInterval;
    options_.progress(finished_, executed_);
  }

  const Launch& launch_;
  FunctionalOptions options_;
  ThreadPool one_thread_;
  ThreadPool& threads_;
  u32 thread_count_ = 1;
  bool is_stuck_ = false;

  std::mutex mutex_;  // For what follows.
  std::deque<std::unique_ptr<Group>> waiting_;
  DeadlockWatch watch_;
  bool is_look_due_ = false;
  bool is_hurried_ = false;
  u64 started_ = 0;
  u64 finished_ = 0;
  u64 executed_ = 0;
  u64 next_report_ = kProgressInterval;
  stats::Execution total_;
  std::exception_ptr failure_;
  u64 failed_position_ = 0;
};

FunctionalRun::FunctionalRun(const Launch& launch, FunctionalOptions options)
    : runner_(std::make_unique<Runner>(launch, std::move(options))) {}

FunctionalRun::~FunctionalRun() = default;

FunctionalRun::State FunctionalRun::advance() { return runner_->advance(); }

std::string FunctionalRun::deadlock() const { return runner_->describe(kDeadlock); }

stats::Execution FunctionalRun::take_execution() { return runner_->take_execution(); }

stats::Execution run_functional(const Launch& launch, const FunctionalOptions& options) {
  FunctionalRun run(launch, options);
  for (FunctionalRun::State state; (state = run.advance()) != FunctionalRun::State::Ended;) {
    if (state != FunctionalRun::State::Stuck) continue;
    if (!options.on_deadlock) fault("{}", run.deadlock());
    options.on_deadlock(run.deadlock());
  }
  return run.take_execution();
}

}  // namespace lanewise::exec
