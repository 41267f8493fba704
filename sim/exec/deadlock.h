// Tells whether resident waves can ever get anywhere, and says what they wait for.
//
// While memory and LDS stay as they are, what a wave does depends on its own registers alone. So if a copy of each
// wave comes back to the same registers without changing either, or waits for one that does, then no order of waves
// can end the launch. That is a proof, and owes nothing to how long the launch has run.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/exec/wave.h"

namespace lanewise::exec {

enum class Activity : u8 { Runs, WaitsForMemory, AtBarrier, HeldBack, Ended };

struct WaveAtRest {
  Activity activity = Activity::Runs;
  Pc pc = 0;  // Where a report should place it.
  u8 simd = 0;
  bool starves = false;  // It has long been ready, but others always go first.
};

// A resident group between two turns, with all its writes in memory and all its results in its registers.
struct GroupAtRest {
  WorkGroup* state = nullptr;  // Only read.
  u64 index = 0;               // In its grid.
  std::vector<WaveAtRest> waves;
};

// Groups whose waves compete for the places that cu.wave_limit allows.
using UnitAtRest = std::vector<GroupAtRest>;

// Spaces out its looks so that they add about a hundredth to a run, at most.
class DeadlockWatch {
 public:
  // Work counts wave instructions, or what takes as long. `least_gap` of it lies between two looks.
  explicit DeadlockWatch(u64 least_gap) : least_gap_(least_gap), next_look_(least_gap) {}

  // A launch whose groups are finishing is not looked at.
  bool is_due(u64 work, u64 finished_groups) {
    if (work < next_look_) return false;
    if (finished_groups == finished_groups_) return true;
    finished_groups_ = finished_groups;
    next_look_ = work + least_gap_;
    return false;
  }

  bool are_stuck(std::span<const UnitAtRest> units, u64 work);  // Under --check, it may throw a finding instead.

  // The SIMDs, by unit and number, on which a wave starves while another only polls. That one may be waiting for it.
  std::vector<std::pair<u32, u32>> starved_by_polling(std::span<const UnitAtRest> units);

  void set_least_gap(u64 gap) { least_gap_ = gap; }

 private:
  static constexpr u64 kFirstBudget = 1 << 12;

  u64 least_gap_;
  u64 next_look_;
  u64 finished_groups_ = 0;
  u64 budget_ = kFirstBudget;  // For each wave. It grows, to take in longer rounds.
};

struct LaunchAtRest {
  const Launch& launch;
  u64 finished_groups = 0;
  std::string_view room;  // Why no more of its groups are resident.
};

inline constexpr std::string_view kDeadlock = "deadlock: no wave can ever change memory or end";

// "kernel K: CAUSE, with 1 of 2 work-groups finished", and then lines for each kind of the launch's waves.
std::string describe_launch(const LaunchAtRest& launch, std::string_view cause, std::span<const UnitAtRest> units);

}  // namespace lanewise::exec
