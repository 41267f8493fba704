// Says where a launch's waves are and what they wait for, with one entry for all that do the same.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "isa/wave_sync.h"
#include "sim/exec/deadlock.h"
#include "sim/exec/op.h"
#include "sim/exec/rehearsal.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::exec {
namespace {

using Barriers = Rehearsal::Barriers;
using isa::operator""_op;

constexpr size_t kMostKinds = 12;
constexpr size_t kMostReadsShown = 3;
constexpr size_t kMostWavesNamed = 4;
// In wave instructions. A report after Ctrl-C must come quickly, even with a chip full of waves that never repeat.
constexpr u64 kBudget = 1 << 21;
constexpr u64 kLeastWaveBudget = 256;
constexpr u64 kProvedWaveBudget = 1 << 20;

struct Doing {
  std::string_view verb;
  Pc pc = 0;
  bool is_passing = false;     // Others on the same source line count as the same.
  std::string details;         // Whole lines.
  bool may_hold_lock = false;  // Such a wave is never lost among the others.
};

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string detail(const std::string& text) { return "\n    " + text; }

bool is_whole(const Launch& launch) {
  u64 groups = 1;
  for (u32 axis = 0; axis < 3; ++axis) groups *= ceil_div(launch.request().grid[axis], launch.request().group[axis]);
  return groups == launch.group_count();
}

class GroupReport {
 public:
  GroupReport(Rehearsal& rehearsal, const GroupAtRest& group, u64 budget)
      : rehearsal_(rehearsal),
        group_(group),
        program_(group.state->launch().program()),
        fates_(group.waves.size(), Fate::ReachesBarrier),
        trails_(group.waves.size()) {
    const auto follow = [&](u32 index, Barriers barriers) {
      fates_[index] = rehearsal.follow(index, barriers, budget, &trails_[index]);
    };
    rehearsal.copy(group);
    for (u32 index = 0; index < fates_.size(); ++index) {
      if (activity(index) != Activity::Runs && activity(index) != Activity::WaitsForMemory) continue;
      follow(index, Barriers::Stop);
      admits_held_waves_ |= fates_[index] == Fate::ReachesBarrier;
    }
    admits_held_waves_ &= std::ranges::count(fates_, Fate::Repeats) == 0;
    for (u32 index = 0; index < fates_.size(); ++index) {
      if (activity(index) == Activity::HeldBack && admits_held_waves_) follow(index, Barriers::Stop);
      if (fates_[index] != Fate::ReachesBarrier || is_held(index)) missing_.push_back(index);
    }
    for (u32 index = 0; index < fates_.size() && missing_.empty(); ++index) {
      if (activity(index) != Activity::Ended) follow(index, Barriers::Pass);
    }
  }

  Doing doing(u32 index) const {
    const Pc pc = group_.waves[index].pc;
    if (is_held(index)) {
      return {"is held back by cu.wave_limit", pc, true, detail("it runs when another ends or reaches a barrier")};
    }
    if (fates_[index] == Fate::Repeats) return repeating(index);
    if (const std::vector<Read> reads = trails_[index].polls(); !reads.empty()) {
      return {"polls", reads.front().pc, false, describe(reads)};
    }
    if (activity(index) == Activity::AtBarrier) return at_barrier(pc);
    if (fates_[index] == Fate::ReachesBarrier && is_barrier_shut()) return at_barrier(rehearsal_.wave(index).pc - 1);
    return {activity(index) == Activity::WaitsForMemory ? "waits for memory" : "is running", pc, true};
  }

 private:
  Activity activity(u32 index) const { return group_.waves[index].activity; }

  bool is_held(u32 index) const { return activity(index) == Activity::HeldBack && !admits_held_waves_; }

  bool is_barrier_shut() const {
    return std::ranges::any_of(missing_, [&](u32 index) { return fates_[index] == Fate::Repeats || is_held(index); });
  }

  Doing at_barrier(Pc pc) const {
    std::string names;
    for (const u32 index : std::span(missing_).first(std::min(missing_.size(), kMostWavesNamed))) {
      names += fmt::format("{}{}", names.empty() ? "" : ", ", index);
    }
    if (missing_.size() > kMostWavesNamed) names += fmt::format(" and {} more", missing_.size() - kMostWavesNamed);
    const std::string missing = fmt::format("the barrier lacks wave{} {}", missing_.size() == 1 ? "" : "s", names);
    return {"waits for its work-group", pc, false, missing_.empty() ? "" : detail(missing)};
  }

  Doing repeating(u32 index) const {
    const Wave& wave = rehearsal_.wave(index);
    const Trail& trail = trails_[index];
    if (wave.sync_state) return {"waits", wave.pc, false, describe_gws(wave)};
    if (trail.reads.empty())
      return {"loops", trail.last, false, detail("the loop reads no memory and changes nothing")};
    std::vector<Read> reads = trail.reads;
    std::ranges::sort(reads, {}, [&](const Read& read) { return std::pair(!read.is_coherent, read.pc); });
    const std::string lanes = describe_lanes(wave, trail);
    return {"spins", reads.front().pc, false, describe(reads) + lanes, !lanes.empty()};
  }

  std::string describe(std::span<const Read> reads) const {
    std::string text;
    for (const Read& read : reads.first(std::min(reads.size(), kMostReadsShown))) text += detail(describe(read));
    return text;
  }

  std::string describe(const Read& read) const {
    const DeviceMemory& memory = program_.memory();
    const u32 bytes = std::min<u32>(program_.info(read.pc).lane_bytes, sizeof(u64));
    const std::span<const u8> lds = group_.state->lds();
    u64 value = 0;
    if (!read.in_lds) {
      memory.read(read.address, &value, bytes);
    } else if (read.address + bytes <= lds.size()) {
      std::memcpy(&value, &lds[read.address], bytes);
    }
    return fmt::format("it keeps reading {} from {}",
                       value < 10'000 ? std::to_string(value) : fmt::format("{:#x}", value),
                       read.in_lds ? fmt::format("LDS address {:#x}", read.address) : memory.describe(read.address));
  }

  static std::string describe_lanes(const Wave& wave, const Trail& trail) {
    u64 left = 0;
    for (const IdleLanes::Set& set : wave.idle.sets) {
      if (set.branch >= trail.first && set.branch <= trail.last) left |= set.lanes & ~trail.lanes;
    }
    if (left == 0) return "";
    return detail(
        fmt::format("{} of this wave, from lane {}, left the loop but cannot go on before the other {}, so a "
                    "lock taken there is never released",
                    counted(std::popcount(left), "lane"), std::countr_zero(left), std::popcount(trail.lanes)));
  }

  std::string describe_gws(const Wave& wave) const {
    const Op& op = program_.code().ops[wave.pc];
    const u32 resource = ((wave.sgprs[isa::kM0] >> 16) + op.imm) % isa::kSyncResources;
    isa::SyncResource state;
    program_.memory().read(program_.sync_resources() + resource * sizeof state, &state, sizeof state);
    return detail(op.row == "ds_gws_barrier"_op
                      ? fmt::format("GWS barrier {} lacks {}", resource, counted(state.count + 1, "wave"))
                      : fmt::format("GWS semaphore {} has no signal for {}", resource, counted(-state.count, "wave")));
  }

  Rehearsal& rehearsal_;
  const GroupAtRest& group_;
  const Program& program_;
  std::vector<Fate> fates_;
  std::vector<Trail> trails_;
  std::vector<u32> missing_;        // From the group's next barrier.
  bool admits_held_waves_ = false;  // The others reach a barrier, and so give up their places.
};

// The first wave of a kind speaks for the rest.
class Kinds {
 public:
  explicit Kinds(const Program& program) : program_(program) {}

  void add(const WorkGroup& group, const Wave& wave, Doing doing) {
    std::string place = doing.is_passing ? program_.object().source_location(program_.info(doing.pc).offset) : "";
    if (place.empty()) place = std::to_string(doing.pc);
    const auto [entry, is_new] =
        numbers_.try_emplace({doing.verb, std::move(place), doing.may_hold_lock}, kinds_.size());
    if (is_new) {
      kinds_.push_back({fmt::format("\n  {} {} at {}{}", group.describe(wave), doing.verb, program_.describe(doing.pc),
                                    doing.details)});
    } else {
      ++kinds_[entry->second].others;
    }
  }

  std::string text() const {
    std::string text;
    u64 left_out = 0;
    for (size_t index = 0; index < kinds_.size(); ++index) {
      const auto& [first, others] = kinds_[index];
      if (index >= kMostKinds) {
        left_out += 1 + others;
      } else {
        text += first + (others == 0 ? "" : detail(fmt::format("likewise {}", counted(others, "more wave"))));
      }
    }
    return left_out == 0 ? text : text + fmt::format("\n  and {} elsewhere", counted(left_out, "wave"));
  }

 private:
  struct Kind {
    std::string first;
    u64 others = 0;
  };

  const Program& program_;
  std::map<std::tuple<std::string_view, std::string, bool>, size_t> numbers_;
  std::vector<Kind> kinds_;
};

}  // namespace

std::string describe_launch(const LaunchAtRest& at_rest, std::string_view cause, std::span<const UnitAtRest> units) {
  const Launch& launch = at_rest.launch;
  std::vector<const GroupAtRest*> groups;
  for (const UnitAtRest& unit : units) {
    for (const GroupAtRest& group : unit) {
      if (&group.state->launch() == &launch) groups.push_back(&group);
    }
  }
  std::ranges::sort(groups, {}, &GroupAtRest::index);

  const u64 share = kBudget / std::max<u64>(groups.size() * launch.waves_per_group(), 1);
  const u64 budget = cause == kDeadlock ? kProvedWaveBudget : std::max(share, kLeastWaveBudget);
  Rehearsal rehearsal(launch);
  Kinds kinds(launch.program());
  for (const GroupAtRest* group : groups) {
    const GroupReport report(rehearsal, *group, budget);
    for (const Wave& wave : group->state->waves()) {
      if (group->waves[wave.index].activity != Activity::Ended)
        kinds.add(*group->state, wave, report.doing(wave.index));
    }
  }

  std::string text = fmt::format("kernel {}: {}, with {} of {} finished{}{}", stats::source_name(launch.kernel().name),
                                 cause, at_rest.finished_groups, counted(launch.group_count(), "work-group"),
                                 is_whole(launch) ? "" : " in this part of a sampled launch", kinds.text());
  if (const u64 unstarted = launch.group_count() - at_rest.finished_groups - groups.size(); unstarted > 0) {
    text += fmt::format("\n  {} {}", counted(unstarted, "work-group"),
                        at_rest.room.empty() ? "had yet to start" : fmt::format("cannot start: {}", at_rest.room));
  }
  return text;
}

}  // namespace lanewise::exec
