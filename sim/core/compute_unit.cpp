#include "sim/core/compute_unit.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise::core {

using isa::IssueClass;
using stats::Stall;

namespace {

std::string_view activity(const ResidentWave& wave) {
  if (wave.at_barrier) return "waits for its work-group";
  if (wave.over_limit) return "is held by cu.wave_limit";
  return wave.vm.holds_wave() || wave.lgkm.holds_wave() ? "waits for memory" : "is running";
}

}  // namespace

ComputeUnit::ComputeUnit(const config::Machine& machine, u32 xcd, u32 index, memory::L1Cache& scalar_l1, Cycles& wake)
    : next_turns_(machine.cu.simds, kNever),
      config_(machine.cu),
      dispatch_cycles_(machine.dispatch.latency_cycles),
      placement_{.xcd = xcd, .unit = index, .slot = xcd * machine.gpu.cus_per_xcd + index},
      chip_units_(machine.gpu.cus()),
      wake_(wake),
      memory_(machine, scalar_l1, wake) {
  // A SIMD has turns often enough to keep its ALU busy, and to let one wave issue at its full rate.
  const u32 passes = ceil_div(config_.wave_size, config_.simd_width);
  const bool every_cycle = config_.turn_every_cycle || config_.lane_skipping != config::LaneSkipping::None;
  turn_cycles_ = every_cycle ? 1 : std::min(passes, std::bit_floor(config_.wave_issue_cycles));
  issue_cycles_ = round_up(config_.wave_issue_cycles, turn_cycles_);

  const config::Valu& valu = machine.valu;
  for (const auto& [issue_class, cycles] : {std::pair{IssueClass::Valu, valu.basic_cycles},
                                            {IssueClass::ValuF64, valu.f64_cycles},
                                            {IssueClass::ValuMul32, valu.mul32_cycles},
                                            {IssueClass::ValuConvert, valu.convert_cycles},
                                            {IssueClass::Transcendental, valu.transcendental_cycles},
                                            {IssueClass::TranscendentalF64, valu.transcendental_f64_cycles},
                                            {IssueClass::Mfma, valu.basic_cycles}}) {
    valu_cycles_[static_cast<size_t>(issue_class)] = cycles * passes;
  }
  for (u32 simd = 0; simd < config_.simds; ++simd) {
    simds_.emplace_back(issue::make_policy(config_.issue_policy, {config_.two_level_waves}));
  }
}

void ComputeUnit::begin_launch(LaunchContext& context) {
  context_ = &context;
  datapath_ = context.datapath ? &*context.datapath : nullptr;
  waves_per_group_ = context.launch.waves_per_group();
  free_slots_ = context.waves_per_simd * config_.simds;
  free_groups_ = context.groups_per_cu;
  filled_simd_ = config_.simds - 1;
  memory_.begin_launch(context);
}

// The group's registers are set up in run(), just before they are used.
void ComputeUnit::place(u64 group, Cycles time) {
  free_slots_ -= waves_per_group_;
  --free_groups_;
  arrivals_.push_back({group, time});
  wake_ = std::min(wake_, time);
}

void ComputeUnit::start_group(const Arrival& arrival) {
  ResidentGroup& group = take_group();
  group.index = context_->launch.group_at(arrival.group);
  group.state.start(context_->launch, group.index, {placement_.xcd, placement_.unit, group.slot});
  const std::span<exec::Wave> states = group.state.waves();
  free_slots_ += waves_per_group_ - states.size();
  group.running = group.resident = states.size();
  group.waves.resize(states.size());
  if (datapath_) group.datapaths.assign(states.size(), {.cache = OperandCache(config_.operand_cache_registers)});
  for (exec::Wave& state : states) {
    const u8 simd = emptiest_simd();
    ResidentWave& wave = group.waves[state.index];
    wave = {.ready_at = arrival.time,
            .pc = state.pc,
            .last_pc = state.pc,
            .simd = simd,
            .placed_at = arrival.time,
            .state = &state,
            .group = &group};
    hold(wave, Stall::Dispatch, arrival.time + dispatch_cycles_);
    ask_to_run(wave, simds_[simd].add(wave));
  }
  admit_waves(arrival.time);
}

ResidentGroup& ComputeUnit::take_group() {
  if (spare_groups_.empty()) {
    const u32 slot = placement_.slot + groups_.size() * chip_units_;
    spare_groups_.push_back(groups_.emplace_back(std::make_unique<ResidentGroup>()).get());
    spare_groups_.back()->slot = slot;
  }
  ResidentGroup& group = *spare_groups_.back();
  spare_groups_.pop_back();
  return group;
}

// Among equals, the SIMDs take turns.
u32 ComputeUnit::emptiest_simd() {
  u32 simd = filled_simd_;
  u32 fewest = ~0U;
  for (u32 tried = 0; tried < simds_.size(); ++tried) {
    simd = simd + 1 == simds_.size() ? 0 : simd + 1;
    if (simds_[simd].size() >= fewest) continue;
    fewest = simds_[simd].size();
    filled_simd_ = simd;
  }
  return filled_simd_;
}

void ComputeUnit::retire(ResidentWave& wave, u32 position, Cycles now) {
  simds_[wave.simd].remove(position);
  admit_waves(now + 1);
  ++free_slots_;
  context_->timing.wave_cycles += now - wave.placed_at;
  context_->last_wave_end = std::max(context_->last_wave_end, now);
  wave.ready_at = now;
  if (--wave.group->resident > 0) return;
  if (context_->observe_group) report_group(*wave.group, now);
  ++free_groups_;
  ++context_->finished_groups;
  spare_groups_.push_back(wave.group);
}

void ComputeUnit::report_group(const ResidentGroup& group, Cycles now) const {
  std::vector<stats::WaveSpan> waves;
  for (const ResidentWave& wave : group.waves) waves.push_back({wave.simd, wave.ready_at, wave.executed});
  context_->observe_group({.id = group.state.id(),
                           .index = group.index,
                           .xcd = placement_.xcd,
                           .unit = placement_.unit,
                           .begin = group.waves.front().placed_at,
                           .end = now,
                           .waves = waves,
                           .dispatch_id = context_->launch.request().dispatch_id});
}

void ComputeUnit::arrive_at_barrier(ResidentWave& wave) {
  wave.state->at_barrier = false;
  wave.at_barrier = true;
  ++wave.group->at_barrier;
}

// Lets the waiting waves go if no running wave is missing.
void ComputeUnit::release_barrier(ResidentGroup& group, Cycles now) {
  if (group.at_barrier == 0 || group.at_barrier < group.running) return admit_waves(now + 1);
  group.at_barrier = 0;
  const Cycles released = now + std::max(group.waves.size() > 1 ? config_.barrier_cycles : 0, 1U);
  for (ResidentWave& wave : group.waves) {
    if (!wave.at_barrier) continue;
    wave.at_barrier = false;
    hold(wave, Stall::Barrier, released);
    ask_to_run(wave, simds_[wave.simd].position_of(wave));
  }
  admit_waves(now + 1);
}

void ComputeUnit::list_wave_pcs(std::vector<exec::Pc>& pcs) const {
  for (const Simd& simd : simds_) {
    for (u32 position = 0; position < simd.size(); ++position) pcs.push_back(simd.wave(position).last_pc);
  }
}

void ComputeUnit::describe_waves(std::vector<std::string>& lines, size_t most) const {
  for (const Simd& simd : simds_) {
    for (u32 position = 0; position < simd.size() && lines.size() < most; ++position) {
      const ResidentWave& wave = simd.wave(position);
      lines.push_back(fmt::format("{} {} at {}", wave.group->state.describe(*wave.state), activity(wave),
                                  context_->launch.program().describe(wave.last_pc)));
    }
  }
}

}  // namespace lanewise::core
