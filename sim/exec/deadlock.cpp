#include "sim/exec/deadlock.h"

#include <algorithm>
#include <map>
#include <set>

#include "sim/exec/checks/checker.h"
#include "sim/exec/rehearsal.h"

namespace lanewise::exec {
namespace {

using Barriers = Rehearsal::Barriers;

constexpr u64 kLastBudget = 1 << 18;
constexpr u64 kGapPerWork = 256;
constexpr u64 kPollingBudget = 256;

class Proof {
 public:
  explicit Proof(u64 budget) : budget_(budget) {}

  // A wave that reaches a barrier gives its place to one that is held back.
  bool is_stuck(const UnitAtRest& unit) {
    frees_a_place_ = holds_back_ = false;
    const auto all_stuck = [&](bool admits) {
      return std::ranges::all_of(unit, [&](const GroupAtRest& group) { return is_stuck(group, admits); });
    };
    return all_stuck(false) && (!frees_a_place_ || !holds_back_ || all_stuck(true));
  }

  bool is_polling(const GroupAtRest& group, u32 index) {
    Trail trail;
    const Fate fate = copy(group).follow(index, Barriers::Stop, kPollingBudget, &trail);
    return fate == Fate::Repeats || (fate == Fate::Unknown && !trail.polls().empty());
  }

  bool ran_out() const { return ran_out_; }

  u64 work() const {
    u64 sum = 0;
    for (const auto& [launch, rehearsal] : rehearsals_) sum += rehearsal.work();
    return sum;
  }

 private:
  Rehearsal& copy(const GroupAtRest& group) {
    const Launch& launch = group.state->launch();
    Rehearsal& rehearsal = rehearsals_.try_emplace(&launch, launch).first->second;
    rehearsal.copy(group);
    return rehearsal;
  }

  bool is_stuck(const GroupAtRest& group, bool admits_held_waves) {
    Rehearsal& rehearsal = copy(group);
    const auto follow = [&](u32 index, Barriers barriers) {
      const Fate fate = rehearsal.follow(index, barriers, budget_);
      ran_out_ |= fate == Fate::Unknown;
      return fate;
    };

    bool barrier_stays_shut = false;
    for (u32 index = 0; index < group.waves.size(); ++index) {
      const Activity activity = group.waves[index].activity;
      if (activity == Activity::Ended || activity == Activity::AtBarrier) continue;
      if (activity == Activity::HeldBack && !admits_held_waves) {
        barrier_stays_shut = holds_back_ = true;
        continue;
      }
      const Fate fate = follow(index, Barriers::Stop);
      if (fate == Fate::Acts || fate == Fate::Unknown) return false;
      (fate == Fate::Repeats ? barrier_stays_shut : frees_a_place_) = true;
    }
    if (barrier_stays_shut) return true;
    for (u32 index = 0; index < group.waves.size(); ++index) {
      if (group.waves[index].activity != Activity::Ended && follow(index, Barriers::Pass) != Fate::Repeats)
        return false;
    }
    return true;
  }

  u64 budget_;
  std::map<const Launch*, Rehearsal> rehearsals_;
  bool ran_out_ = false;
  bool frees_a_place_ = false;
  bool holds_back_ = false;
};

// Such a finding may be why the waves are stuck.
void report_postponed_findings(const UnitAtRest& unit) {
  for (const GroupAtRest& group : unit) {
    if (group.state->launch().request().check) group.state->checker().report_postponed();
  }
}

}  // namespace

bool DeadlockWatch::are_stuck(std::span<const UnitAtRest> units, u64 work) {
  Proof proof(budget_);
  const bool stuck = std::ranges::all_of(units, [&](const UnitAtRest& unit) { return proof.is_stuck(unit); });
  if (proof.ran_out()) budget_ = std::min(2 * budget_, kLastBudget);
  // Waves that are stuck lose nothing to a look.
  next_look_ = work + std::max(least_gap_, proof.work() * (stuck ? 1 : kGapPerWork));
  if (stuck) std::ranges::for_each(units, report_postponed_findings);
  return stuck && !units.empty();
}

std::vector<std::pair<u32, u32>> DeadlockWatch::starved_by_polling(std::span<const UnitAtRest> units) {
  Proof proof(budget_);
  std::vector<std::pair<u32, u32>> found;
  for (u32 unit = 0; unit < units.size(); ++unit) {
    std::set<u8> suspects;
    for (const GroupAtRest& group : units[unit]) {
      for (const WaveAtRest& wave : group.waves) {
        if (wave.starves) suspects.insert(wave.simd);
      }
    }
    for (const GroupAtRest& group : units[unit]) {
      for (u32 index = 0; index < group.waves.size(); ++index) {
        const WaveAtRest& wave = group.waves[index];
        const bool issues =
            !wave.starves && (wave.activity == Activity::Runs || wave.activity == Activity::WaitsForMemory);
        if (!issues || !suspects.contains(wave.simd) || !proof.is_polling(group, index)) continue;
        found.emplace_back(unit, wave.simd);
        suspects.erase(wave.simd);
      }
    }
  }
  next_look_ += proof.work() * (found.empty() ? kGapPerWork : 1);
  return found;
}

}  // namespace lanewise::exec
