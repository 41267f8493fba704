#include "sim/gpu/chip.h"

#include <algorithm>
#include <utility>

#include "isa/error.h"

namespace lanewise::gpu {
namespace {

constexpr size_t kStepsPerProgress = 4096;
constexpr size_t kWavesDescribed = 8;

}  // namespace

Chip::Chip(const sc_core::sc_module_name& name, Quantum& quantum, const config::Machine& machine,
           const GpuOptions& options)
    : Stage(name, quantum),
      options_(options),
      reverse_(machine.stepping.reverse_units),
      quantum_cycles_(machine.stepping.quantum_cycles ? machine.stepping.quantum_cycles
                                                      : config::longest_quantum(machine)),
      period_(memory::clock_period(machine.gpu)) {
  std::vector<memory::L2Cache*> caches;
  for (u32 index = 0; index < machine.gpu.xcds; ++index) {
    xcds_.push_back(std::make_unique<Xcd>(fmt::format("xcd{}", index).c_str(), quantum, machine, index));
    caches.push_back(&xcds_.back()->l2());
  }
  memory_ = options.make_memory ? options.make_memory(machine) : memory::make_main_memory(machine);
  fabric_ = std::make_unique<memory::Fabric>("fabric", machine, std::move(caches), *memory_);
}

Cycles Chip::run(core::LaunchContext& context, Cycles start, Cycles deadline) {
  context_ = &context;
  start_ = start;
  deadline_ = deadline;
  for (const auto& xcd : xcds_) xcd->begin_launch(context, start);
  quantum.end = start;
  plan_quantum();
  sc_core::sc_start();
  if (quantum.failure) std::rethrow_exception(quantum.failure);

  const Cycles end = fabric_->write_back(context.last_wave_end);
  if (end > deadline) fault_on_limit();
  take_census(end - 1);
  for (const auto& xcd : xcds_) xcd->take_traffic(context.timing.memory);
  memory_->take_traffic(context.timing.memory);
  return end;
}

void Chip::step() {
  switch (phase_) {
    case Phase::Dispatch:
      for (const auto& xcd : xcds_) xcd->wake_dispatcher();
      phase_ = Phase::Compute;
      break;
    case Phase::Compute:
      wake_clusters();
      phase_ = Phase::Serve;
      break;
    case Phase::Serve:
      commit_stores();
      if (context_->launch.request().serve_host) context_->launch.request().serve_host();
      for (const auto& xcd : xcds_) xcd->wake_l2();
      phase_ = Phase::Exchange;
      break;
    case Phase::Exchange: fabric_->exchange(); return plan_quantum();
  }
  wake_after(sc_core::SC_ZERO_TIME);
}

void Chip::wake_clusters() {
  for (size_t i = 0; i < xcds_.size(); ++i)
    steps_since_progress_ += xcds_[reverse_ ? xcds_.size() - 1 - i : i]->wake_clusters();
  if (steps_since_progress_ < kStepsPerProgress || !options_.progress) return;
  steps_since_progress_ = 0;
  options_.progress({context_->finished_groups, quantum.begin - start_});
}

void Chip::commit_stores() {
  stores_.clear();
  for (const auto& xcd : xcds_) xcd->list_stores(stores_);
  if (!stores_.empty()) exec::StoreBuffer::commit(stores_, context_->launch.program().memory());
}

// When nothing is planned, SystemC runs out of events and the launch is over.
void Chip::plan_quantum() {
  if (context_->finished_groups == context_->launch.group_count()) return;
  Cycles next = kNever;
  for (const auto& xcd : xcds_) next = std::min(next, xcd->next_event());
  if (next == kNever) {
    fault("kernel {}: deadlock after {} cycles{}", context_->launch.kernel().name, quantum.end - start_,
          describe_waves());
  }
  quantum.begin = std::max(next, quantum.end);
  quantum.end = quantum.begin + quantum_cycles_;
  if (quantum.begin > deadline_) fault_on_limit();
  take_census(quantum.begin);

  phase_ = Phase::Dispatch;
  const u64 now = sc_core::sc_time_stamp().value();
  wake_after(sc_core::sc_time::from_value(std::max<u64>(now, quantum.begin * period_.value()) - now));
}

// Takes the samples that are due by `now`. Waves are seen only between quanta, so a sample may be up to one late.
void Chip::take_census(Cycles now) {
  stats::Timing& timing = context_->timing;
  while (start_ + timing.census.next_cycle() <= now + timing.cycles) {
    std::vector<exec::Pc> pcs;
    for (const auto& xcd : xcds_) xcd->list_wave_pcs(pcs);
    timing.census.add(std::move(pcs));
  }
}

void Chip::fault_on_limit() const {
  fault("kernel {}: the run has passed sim.max_cycles ({}), with {} of {} work-groups finished{}",
        context_->launch.kernel().name, options_.max_cycles, context_->finished_groups, context_->launch.group_count(),
        describe_waves());
}

std::string Chip::describe_waves() const {
  std::vector<std::string> lines;
  for (const auto& xcd : xcds_) xcd->describe_waves(lines, kWavesDescribed);
  std::string text;
  for (const std::string& line : lines) text += "\n  " + line;
  return text;
}

}  // namespace lanewise::gpu
