#include "sim/gpu/chip.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/error.h"
#include "isa/interrupt.h"

namespace lanewise::gpu {
namespace {

constexpr size_t kStepsPerProgress = 4096;

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, const config::Machine& machine, const GpuOptions& options)
    : sc_module(name),
      options_(options),
      threads_(*options.threads),
      target_(config::target_of(machine)),
      reverse_(machine.stepping.reverse_units),
      quantum_cycles_(machine.stepping.quantum_cycles ? machine.stepping.quantum_cycles
                                                      : config::longest_quantum(machine)),
      period_(memory::clock_period(machine.gpu)) {
  SC_METHOD(step);
  sensitive << quantum_begins_;
  dont_initialize();

  std::vector<memory::L2Cache*> caches;
  for (u32 index = 0; index < machine.gpu.xcds; ++index) {
    xcds_.push_back(std::make_unique<Xcd>(fmt::format("xcd{}", index).c_str(), machine, index));
    caches.push_back(&xcds_.back()->l2());
  }
  memory_ = options.make_memory ? options.make_memory(machine) : memory::make_main_memory(machine, threads_);
  fabric_ = std::make_unique<memory::Fabric>("fabric", machine, std::move(caches), *memory_, threads_);
}

void Chip::add(std::unique_ptr<RunningLaunch> launch) {
  const auto place = std::ranges::upper_bound(queued_, launch->start, {}, &RunningLaunch::start);
  queued_.insert(place, std::move(launch));
}

std::vector<Finished> Chip::run(Cycles until) {
  until_ = until;
  if (!is_interrupted()) {
    if (is_stuck_ && until == kNever && look_for_deadlock()) return {};
    if (plan_quantum()) sc_core::sc_start();
  }
  if (failure_) std::rethrow_exception(failure_);
  if (is_interrupted()) cut_short();
  return std::exchange(ended_, {});
}

// A memory model may have events of its own for ever, so SystemC is paused rather than left to run out of them.
void Chip::step() {
  try {
    dispatch();
    compute();
    commit_stores();
    serve_memory();
    report_progress();
    watched_steps_ += awake_clusters_.size();
    end_launches();
    const bool stops =
        !ended_.empty() || is_interrupted() || (is_look_due() && look_for_deadlock() && until_ == kNever);
    if (!stops && plan_quantum()) return;
  } catch (...) {
    failure_ = std::current_exception();
  }
  sc_core::sc_pause();
}

bool Chip::plan_quantum() {
  Cycles next = kNever;
  for (const auto& xcd : xcds_) next = std::min(next, xcd->next_event());
  if (next == kNever && !running_.empty()) fault("{}", describe(exec::kDeadlock));
  if (!queued_.empty() && running_.size() < memory::kLaunchSlots) next = std::min(next, queued_.front()->start);
  if (!running_.empty()) next = std::max(next, quantum_.end);
  if (next >= until_) return false;

  quantum_ = {next, next + quantum_cycles_};
  admit_launches();
  for (const auto& launch : running_) {
    check_limit(*launch, quantum_.begin);
    take_census(*launch, quantum_.begin);
  }
  const u64 now = sc_core::sc_time_stamp().value();
  quantum_begins_.notify(sc_core::sc_time::from_value(std::max<u64>(now, quantum_.begin * period_.value()) - now));
  return true;
}

void Chip::admit_launches() {
  while (!queued_.empty() && queued_.front()->start < quantum_.end && running_.size() < memory::kLaunchSlots) {
    RunningLaunch& launch = *running_.emplace_back(std::move(queued_.front()));
    queued_.erase(queued_.begin());
    launch.start = std::max(launch.start, quantum_.begin);
    launch.placed.slot = std::countr_one(taken_slots_);
    taken_slots_ |= 1U << launch.placed.slot;
    for (const auto& xcd : xcds_) xcd->begin_launch(launch.placed, launch.start);
  }
}

void Chip::dispatch() {
  awake_xcds_.clear();
  for (const auto& xcd : xcds_) {
    if (xcd->next_event() < quantum_.end) awake_xcds_.push_back(xcd.get());
  }
  threads_.run(dispatch_loop_, awake_xcds_.size(), [&](u32 index, u32) { awake_xcds_[index]->dispatch(quantum_); });
  awake_clusters_.clear();
  for (const Xcd* xcd : awake_xcds_) {
    awake_clusters_.insert(awake_clusters_.end(), xcd->awake_clusters().begin(), xcd->awake_clusters().end());
  }
}

void Chip::compute() {
  const u32 count = awake_clusters_.size();
  threads_.run(compute_loop_, count, [&](u32 index, u32 thread) {
    core::LaunchContexts contexts = {};
    for (const auto& launch : running_) contexts[launch->placed.slot] = &launch->context(thread);
    awake_clusters_[reverse_ ? count - 1 - index : index]->run(quantum_.begin, quantum_.end, contexts);
  });
}

void Chip::commit_stores() {
  stores_.clear();
  for (const core::Cluster* cluster : awake_clusters_) cluster->list_stores(stores_);
  exec::DeviceMemory& memory = running_.front()->launch().program().memory();
  const u32 parts = stores_.empty() ? 0 : threads_.threads_for(commit_loop_);
  threads_.run(commit_loop_, parts, [&](u32 part, u32) { exec::StoreBuffer::apply(stores_, memory, {part, parts}); });
  for (const auto& launch : running_) {
    if (const auto& serve_host = launch->launch().request().serve_host) serve_host();
  }
}

void Chip::serve_memory() {
  threads_.run(l2_loop_, awake_xcds_.size(), [&](u32 index, u32) {
    awake_xcds_[index]->l2().run(quantum_.begin, quantum_.end);
    fabric_->collect(awake_xcds_[index]->index());
  });
  fabric_->exchange();
  threads_.run(answer_loop_, awake_xcds_.size(), [&](u32 index, u32) {
    fabric_->deliver(awake_xcds_[index]->index());
    awake_xcds_[index]->plan();
  });
  fabric_->end_exchange();
}

void Chip::report_progress() {
  for (const auto& launch : running_) launch->report_groups();
  steps_since_progress_ += awake_clusters_.size();
  if (steps_since_progress_ < kStepsPerProgress || !options_.progress) return;
  steps_since_progress_ = 0;
  const RunningLaunch& oldest = *running_.front();
  options_.progress({oldest.finished_groups(), quantum_.end - oldest.start, oldest.ticket});
}

void Chip::end_launches() {
  const auto has_ended = [](const auto& launch) { return launch->finished_groups() == launch->launch().group_count(); };
  for (const auto& launch : running_) {
    if (has_ended(launch)) end_launch(*launch);
  }
  if (ended_.empty()) return;
  std::erase_if(running_, has_ended);
  watch_ = exec::DeadlockWatch(kGapBetweenLooks);
  watched_steps_ = 0;
  is_stuck_ = false;
  deadlock_.reset();
  // Those that have waited for a slot.
  for (size_t i = 0; i < queued_.size() && queued_[i]->start < quantum_.end; ++i) queued_[i]->start = quantum_.end;
}

void Chip::end_launch(RunningLaunch& launch) {
  const core::LaunchSlot slot = launch.placed.slot;
  const Cycles end = fabric_->write_back(slot, launch.last_wave_end());
  check_limit(launch, end);
  if (end > launch.start) take_census(launch, end - 1);
  for (const auto& xcd : xcds_) xcd->end_launch(slot, launch.timing().memory);
  memory_->take_launch_traffic(slot, launch.timing().memory);
  taken_slots_ &= ~(1U << slot);
  ended_.push_back(launch.finish(end));
}

// Takes the samples that are due by `now`. Waves are seen only between quanta, so a sample may be up to one late.
void Chip::take_census(RunningLaunch& launch, Cycles now) {
  stats::Timing& timing = launch.timing();
  const auto is_due = [&] { return launch.start + timing.census.next_cycle() <= now + timing.cycles; };
  if (!is_due()) return;
  std::vector<std::vector<exec::Pc>> by_xcd(xcds_.size());
  threads_.run(census_loop_, xcds_.size(), [&](u32 index, u32) {
    std::vector<exec::Pc> pcs;
    xcds_[index]->list_wave_pcs(launch.placed.slot, pcs);
    by_xcd[index] = std::move(pcs);
  });
  std::vector<exec::Pc> pcs;
  for (const std::vector<exec::Pc>& some : by_xcd) pcs.insert(pcs.end(), some.begin(), some.end());
  while (is_due()) timing.census.add(pcs);
}

}  // namespace lanewise::gpu
