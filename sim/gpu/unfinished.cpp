// The part of the chip for launches that do not finish: deadlock, sim.max_cycles and Ctrl-C.
#include <algorithm>

#include "isa/error.h"
#include "sim/gpu/chip.h"

namespace lanewise::gpu {
namespace {

// A quantum of a cluster with few waves takes the host about as long as this many wave instructions without timing.
constexpr u64 kWorkPerStep = 64;

}  // namespace

std::vector<core::ComputeUnit*> Chip::units() const {
  std::vector<core::ComputeUnit*> all;
  for (const auto& xcd : xcds_) xcd->list_units(all);
  return all;
}

std::vector<exec::UnitAtRest> Chip::at_rest() const {
  std::vector<exec::UnitAtRest> all;
  for (core::ComputeUnit* unit : units()) all.push_back(unit->at_rest(quantum_.end));
  return all;
}

bool Chip::may_start_groups() const {
  return (!queued_.empty() && running_.size() < memory::kLaunchSlots) ||
         std::ranges::any_of(xcds_, [](const auto& xcd) { return xcd->may_dispatch(); });
}

bool Chip::is_look_due() {
  u64 finished = 0;
  for (const auto& launch : running_) finished += launch->finished_groups();
  return !may_start_groups() && watch_.is_due(watched_steps_ * kWorkPerStep, finished);
}

bool Chip::look_for_deadlock() {
  is_stuck_ = false;
  deadlock_.reset();
  const std::vector<core::ComputeUnit*> all = units();
  if (may_start_groups() || std::ranges::any_of(all, &core::ComputeUnit::is_changing_waves)) return false;
  const std::vector<exec::UnitAtRest> waves = at_rest();
  is_stuck_ = watch_.are_stuck(waves, watched_steps_ * kWorkPerStep);
  if (is_stuck_) {
    deadlock_ = describe(exec::kDeadlock);
  } else {
    for (const auto& [unit, simd] : watch_.starved_by_polling(waves)) all[unit]->share_fairly(simd);
  }
  return is_stuck_;
}

std::string Chip::describe(std::string_view cause, const RunningLaunch* only) const {
  const std::vector<exec::UnitAtRest> waves = at_rest();
  std::string text;
  for (const auto& running : running_) {
    if (only != nullptr && running.get() != only) continue;
    const isa::Occupancy fit = isa::occupancy(target_, running->launch().resource_use());
    const std::string room =
        fmt::format("each compute unit holds {} at a time (limited by {}){}", fit.groups_per_cu,
                    isa::limiter_name(fit.limiter), running_.size() > 1 ? ", or fewer beside other kernels" : "");
    const exec::LaunchAtRest launch = {running->launch(), running->finished_groups(),
                                       may_start_groups() ? std::string_view() : room};
    text += (text.empty() ? "" : "\n") + exec::describe_launch(launch, cause, waves);
  }
  if (queued_.empty() || running_.size() < memory::kLaunchSlots) return text;
  return text +
         fmt::format("\n{} more cannot start: the chip holds {} launches at once", queued_.size(), running_.size());
}

void Chip::check_limit(const RunningLaunch& launch, Cycles now) const {
  if (now <= launch.start || now - launch.start <= launch.most_cycles || is_cut_short_) return;
  fault("{}", describe(fmt::format("the run has passed sim.max_cycles ({})", options_.max_cycles), &launch));
}

void Chip::cut_short() {
  is_cut_short_ = true;
  if (options_.on_interrupt && !running_.empty()) options_.on_interrupt(describe("interrupted"));
  core::LaunchContexts contexts = {};
  for (const auto& launch : running_) contexts[launch->placed.slot] = &launch->context(0);
  for (core::ComputeUnit* unit : units()) unit->cut_short(quantum_.end, contexts);
  for (const auto& launch : running_) {
    launch->report_groups();
    end_launch(*launch);
    ended_.back().execution.waves += launch->context(0).unfinished_waves;
  }
  for (const auto& launch : queued_) ended_.push_back(launch->finish(launch->start));
  running_.clear();
  queued_.clear();
}

}  // namespace lanewise::gpu
