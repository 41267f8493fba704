#include "sim/core/compute_unit.h"

#include <algorithm>
#include <utility>

namespace lanewise::core {

using isa::IssueClass;
using stats::Stall;

namespace {

// Keeps the private memory of overlapping launches apart in the caches.
constexpr u32 kGroupSlotsPerLaunch = 1 << 18;

}  // namespace

ComputeUnit::ComputeUnit(const config::Machine& machine, u32 xcd, u32 index, memory::L1Cache& scalar_l1,
                         memory::InstructionCache& instruction_cache, Cycles& wake)
    : has_datapath_(Datapath::is_needed(machine.cu)),
      next_turns_(machine.cu.simds, kNever),
      config_(machine.cu),
      matrix_(machine.matrix),
      instruction_cache_(instruction_cache),
      dispatch_cycles_(machine.dispatch.latency_cycles),
      placement_{.xcd = xcd, .unit = index, .slot = xcd * machine.gpu.cus_per_xcd + index},
      chip_units_(machine.gpu.cus()),
      wake_(wake),
      room_(config::target_of(machine)),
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
                                            {IssueClass::TranscendentalF64, valu.transcendental_f64_cycles}}) {
    valu_cycles_[static_cast<size_t>(issue_class)] = cycles * passes;
  }
  for (u32 simd = 0; simd < config_.simds; ++simd) {
    simds_.emplace_back(issue::make_policy(config_.issue_policy, {config_.two_level_waves}));
  }
}

void ComputeUnit::begin_launch() {
  room_.restart_turns();
  memory_.vector_l1().invalidate();
  full_for_ = 0;
  last_in_queue_ = {};
}

bool ComputeUnit::find_room(const PlacedLaunch& launch) {
  if (room_.fits_lds(launch.footprint) && free_slots(launch) >= launch.footprint.waves_per_group) return true;
  full_for_ |= 1U << launch.slot;
  return false;
}

u32 ComputeUnit::free_slots(const PlacedLaunch& launch) const {
  const u32 slots = room_.waves_that_fit(launch.footprint);
  return slots - std::min(slots, withheld_slots_);
}

// The group's registers are set up in run(), just before they are used.
void ComputeUnit::place(const PlacedLaunch& launch, u64 position, Cycles time) {
  const u64 group = launch.launch.group_at(position);
  const u32 waves = launch.launch.waves_in_group(group);
  arrivals_.push_back({&launch, group, time, static_cast<u32>(arriving_simds_.size())});
  room_.add_group(launch.footprint);
  for (u32 wave = 0; wave < waves; ++wave) arriving_simds_.push_back(room_.add_wave(launch.footprint));
  withheld_slots_ += launch.footprint.waves_per_group - waves;
  wake_ = std::min(wake_, time);
}

void ComputeUnit::start_groups() {
  if (arrivals_.empty()) return;
  for (const Arrival& arrival : arrivals_) start_group(arrival);
  arrivals_.clear();
  arriving_simds_.clear();
  if (std::exchange(withheld_slots_, 0) > 0) full_for_ = 0;
}

void ComputeUnit::start_group(const Arrival& arrival) {
  ResidentGroup& group = take_group();
  const PlacedLaunch& launch = *arrival.launch;
  group.launch = &launch;
  group.index = arrival.group;
  group.state.start(launch.launch, group.index,
                    {placement_.xcd, placement_.unit, group.slot + launch.slot * kGroupSlotsPerLaunch});
  const std::span<exec::Wave> states = group.state.waves();
  group.running = group.resident = states.size();
  group.waves.resize(states.size());
  if (has_datapath_) group.datapaths.assign(states.size(), {.cache = OperandCache(config_.operand_cache_registers)});
  for (exec::Wave& state : states) {
    const u8 simd = arriving_simds_[arrival.first_wave + state.index];
    ResidentWave& wave = group.waves[state.index];
    wave = {.ready_at = arrival.time,
            .pc = state.pc,
            .last_pc = state.pc,
            .simd = simd,
            .launch = launch.slot,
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

// A wave's slot and registers are free when it ends, but the LDS only when its whole group has.
void ComputeUnit::retire(ResidentWave& wave, u32 position, Cycles now) {
  LaunchContext& context = context_of(wave);
  const PlacedLaunch& launch = *wave.group->launch;
  simds_[wave.simd].remove(position);
  admit_waves(now + 1);
  room_.remove_wave(launch.footprint, wave.simd);
  full_for_ = 0;
  context.timing.wave_cycles += now - wave.placed_at;
  context.last_wave_end = std::max(context.last_wave_end, now);
  wave.ready_at = now;
  if (--wave.group->resident > 0) return;
  if (launch.is_observed) report_group(*wave.group, now);
  room_.remove_group(launch.footprint);
  ++context.finished_groups;
  spare_groups_.push_back(wave.group);
}

void ComputeUnit::report_group(const ResidentGroup& group, Cycles now) const {
  EndedGroup& ended = context_of(group.waves.front()).ended_groups.emplace_back();
  ended.span = {.id = group.state.id(),
                .index = group.index,
                .xcd = placement_.xcd,
                .unit = placement_.unit,
                .begin = group.waves.front().placed_at,
                .end = now,
                .dispatch_id = group.launch->launch.request().dispatch_id};
  for (const ResidentWave& wave : group.waves) ended.waves.push_back({wave.simd, wave.ready_at, wave.executed});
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

void ComputeUnit::list_wave_pcs(LaunchSlot launch, std::vector<exec::Pc>& pcs) const {
  for (const Simd& simd : simds_) simd.prefetch_slots();
  for (const Simd& simd : simds_) {
    for (u32 position = 0; position < simd.size(); ++position) __builtin_prefetch(&simd.wave(position));
  }
  for (const Simd& simd : simds_) {
    for (u32 position = 0; position < simd.size(); ++position) {
      if (const ResidentWave& wave = simd.wave(position); wave.launch == launch) pcs.push_back(wave.last_pc);
    }
  }
}

}  // namespace lanewise::core
