// Groups run one after another, which keeps their state in the host's cache. One that is still going after its turn
// may be waiting for another, so it stays resident and others start beside it, as they would on the chip.
#include "sim/exec/functional.h"

#include <deque>
#include <memory>

#include "isa/error.h"
#include "sim/exec/executor.h"

namespace lanewise::exec {
namespace {

// In wave instructions.
constexpr u64 kWaveTurn = 4096;
constexpr u64 kGroupTurn = 65536;
constexpr u64 kProgressInterval = 1 << 20;

class Runner {
 public:
  Runner(const Launch& launch, const FunctionalOptions& options)
      : launch_(launch), options_(options), executor_(launch) {}

  stats::Execution run() {
    while (finished_ < launch_.group_count()) {
      std::unique_ptr<WorkGroup> group = next_group();
      if (take_turn(*group)) {
        ++finished_;
        spare_.push_back(std::move(group));
      } else {
        waiting_.push_back(std::move(group));
      }
      check_limit();
      report_progress();
    }
    return executor_.statistics();
  }

 private:
  std::unique_ptr<WorkGroup> next_group() {
    std::unique_ptr<WorkGroup> group;
    if (started_ == launch_.group_count() || waiting_.size() >= std::max<u64>(options_.resident_groups, 1)) {
      group = std::move(waiting_.front());
      waiting_.pop_front();
      return group;
    }
    if (spare_.empty()) spare_.push_back(std::make_unique<WorkGroup>());
    group = std::move(spare_.back());
    spare_.pop_back();
    group->start(launch_, started_++);
    return group;
  }

  // Returns whether the group has finished. A barrier waits only for waves that have not ended.
  bool take_turn(WorkGroup& group) {
    for (const u64 end = executed_ + kGroupTurn; executed_ < end;) {
      bool any_running = false;
      bool any_at_barrier = false;
      bool any_asleep = false;
      for (Wave& wave : group.waves()) {
        if (!wave.ended && !wave.at_barrier) {
          const u64 executed = executor_.run(wave, options_.first_cycle + executed_, kWaveTurn);
          executed_ += executed;
          const bool running = !wave.ended && !wave.at_barrier;
          any_running |= running;
          any_asleep |= running && executed < kWaveTurn;
        }
        any_at_barrier |= wave.at_barrier;
      }
      if (any_asleep) break;
      if (any_running) continue;
      if (!any_at_barrier) return true;
      for (Wave& wave : group.waves()) wave.at_barrier = false;
    }
    return false;
  }

  void check_limit() const {
    const u64 limit = options_.max_wave_instructions;
    if (limit == 0 || executed_ <= limit || finished_ == launch_.group_count()) return;
    fault("kernel {} did not finish within {} wave instructions; {} of its {} work-groups did{}", launch_.kernel().name,
          limit, finished_, launch_.group_count(), describe_waves());
  }

  std::string describe_waves() const {
    constexpr u32 kMaxListed = 16;
    std::string text;
    u32 listed = 0;
    for (const auto& group : waiting_) {
      for (const Wave& wave : group->waves()) {
        if (wave.ended) continue;
        if (++listed > kMaxListed) return text + "\n  and more";
        text += fmt::format("\n  {} {} {}", group->describe(wave),
                            wave.at_barrier ? "waits for the rest of its group at" : "is running at",
                            launch_.program().describe(wave.at_barrier ? wave.pc - 1 : wave.pc));
      }
    }
    return text;
  }

  void report_progress() {
    if (!options_.progress || executed_ < next_report_) return;
    next_report_ = executed_ + kProgressInterval;
    options_.progress(finished_, executed_);
  }

  const Launch& launch_;
  const FunctionalOptions& options_;
  Executor executor_;
  std::deque<std::unique_ptr<WorkGroup>> waiting_;
  std::vector<std::unique_ptr<WorkGroup>> spare_;
  u64 started_ = 0;
  u64 finished_ = 0;
  u64 executed_ = 0;
  u64 next_report_ = kProgressInterval;
};

}  // namespace

stats::Execution run_functional(const Launch& launch, const FunctionalOptions& options) {
  const FloatScope float_scope;
  return Runner(launch, options).run();
}

}  // namespace lanewise::exec
