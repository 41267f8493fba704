#include "sim/sampling/measurement.h"

#include <algorithm>
#include <cmath>

namespace lanewise::sampling {
namespace {

using stats::Level;
using stats::Stall;

f64 ratio(f64 value, f64 reference) { return reference == 0 ? 0 : value / reference; }

void scale(u64& count, f64 factor) { count = std::llround(count * factor); }

void scale(stats::InstructionTiming& timing, f64 factor) {
  for (Cycles& cycles : timing.stalls.cycles) scale(cycles, factor);
  for (u64* count :
       {&timing.lines, &timing.excess_lines, &timing.lds_cycles, &timing.conflict_cycles, &timing.scatter_cycles}) {
    scale(*count, factor);
  }
  for (stats::Wait& wait : timing.waits) scale(wait.wave_cycles, factor);
}

void scale(stats::Traffic& traffic, f64 factor) {
  for (u64* count : {&traffic.accesses, &traffic.hits, &traffic.bytes}) scale(*count, factor);
}

}  // namespace

Measurement::Measurement(const exec::Program& program, const stats::Execution& execution, const stats::Timing& timing)
    : cycles(timing.cycles),
      program_(&program),
      wave_instructions_(execution.wave_instructions),
      memory_(timing.memory),
      datapath_(timing.datapath) {
  const stats::InstructionTiming untimed;
  for (exec::Pc pc = 0; pc < execution.instructions.size(); ++pc) {
    const stats::InstructionCounts& counts = execution.instructions[pc];
    const stats::InstructionTiming& spent = pc < timing.instructions.size() ? timing.instructions[pc] : untimed;
    if (counts.executions > 0 || spent != untimed) rows_.push_back({pc, counts.executions, counts.active_lanes, spent});
  }
}

const Measurement::Row* Measurement::find(exec::Pc pc) const {
  const auto row = std::ranges::lower_bound(rows_, pc, {}, &Row::pc);
  return row != rows_.end() && row->pc == pc && row->executions > 0 ? &*row : nullptr;
}

Measurement Measurement::scaled_to(const stats::Execution& execution, u32 issue_cycles) const {
  Measurement scaled(*program_, execution, {.cycles = cycles, .memory = memory_, .datapath = datapath_});
  for (Row& row : scaled.rows_) {
    if (const Row* measured = find(row.pc)) {
      row.timing = measured->timing;
      scale(row.timing, ratio(row.executions, measured->executions));
      std::erase_if(row.timing.waits, [&](const stats::Wait& wait) { return !scaled.find(wait.instruction); });
    } else {
      row.timing.stalls[Stall::Issued] = row.executions * issue_cycles;
    }
  }
  const f64 growth = ratio(scaled.wave_instructions_, wave_instructions_);
  stats::DatapathCounts& datapath = scaled.datapath_;
  for (u64* count :
       {&scaled.cycles, &datapath.skipped_passes, &datapath.conflict_cycles, &datapath.cached_lane_reads}) {
    scale(*count, growth);
  }
  scaled.scale_traffic(*this);
  return scaled;
}

void Measurement::scale_traffic(const Measurement& from) {
  const auto growth_of = [&](exec::StepKind kind, const auto& count) {
    const auto total = [&](const std::vector<Row>& rows) {
      f64 sum = 0;
      for (const Row& row : rows) sum += program_->info(row.pc).kind == kind ? count(row) : 0;
      return sum;
    };
    const f64 before = total(from.rows_);
    return before > 0 ? total(rows_) / before : ratio(wave_instructions_, from.wave_instructions_);
  };
  const auto executions = [](const Row& row) { return row.executions; };
  scale(memory_[Level::Lds], growth_of(exec::StepKind::Lds, executions));
  scale(memory_[Level::ScalarL1], growth_of(exec::StepKind::ScalarMemory, executions));
  const f64 lines = growth_of(exec::StepKind::VectorMemory, [](const Row& row) { return row.timing.lines; });
  for (const Level level : {Level::VectorL1, Level::L2, Level::InfinityCache, Level::Hbm}) scale(memory_[level], lines);
}

f64 Measurement::distance_to(const stats::Execution& execution, f64 factor) const {
  // What ran only there counts in full, so begin with all of it and take away what is matched.
  f64 executions_apart = execution.wave_instructions * factor;
  f64 lanes_apart = 0;
  f64 lanes = 0;
  for (const Row& row : rows_) {
    const stats::InstructionCounts& counts = execution.instructions[row.pc];
    executions_apart += std::abs(counts.executions * factor - row.executions) - counts.executions * factor;
    if (program_->info(row.pc).kind != exec::StepKind::VectorMemory) continue;
    lanes_apart += std::abs(counts.active_lanes * factor - row.active_lanes);
    lanes += row.active_lanes;
  }
  return std::max(ratio(executions_apart, wave_instructions_), ratio(lanes_apart, lanes));
}

f64 Measurement::unhindered_cycles_per_instruction() const {
  Cycles sum = 0;
  for (const Row& row : rows_) {
    sum += row.timing.stalls.total();
    for (const Stall cause :
         {Stall::ValuBusy, Stall::ScalarBusy, Stall::LdsBusy, Stall::VmemBusy, Stall::Barrier, Stall::WaveLimit}) {
      sum -= row.timing.stalls[cause];
    }
  }
  return ratio(sum, wave_instructions_);
}

void Measurement::add_to(stats::Timing& sum) const {
  if (sum.instructions.size() < program_->size()) sum.instructions.resize(program_->size());
  for (const Row& row : rows_) {
    sum.instructions[row.pc].add_own(row.timing);
    sum.wave_cycles += row.timing.stalls.total();
    for (const auto& [access, wave_cycles] : row.timing.waits) sum.instructions[access].waited_for += wave_cycles;
  }
  sum.cycles += cycles;
  for (size_t level = 0; level < stats::kLevels; ++level) sum.memory.levels[level] += memory_.levels[level];
  sum.datapath += datapath_;
}

void Measurement::fill_census(stats::Timing& sum) const {
  if (sum.census.next_cycle() >= sum.cycles) return;
  std::vector<u32> waves;
  f64 wave_cycles = 0;
  for (const Row& row : rows_) {
    wave_cycles += row.timing.stalls.total();
    waves.resize(std::llround(ratio(wave_cycles, cycles)), row.pc);
  }
  while (sum.census.next_cycle() < sum.cycles) sum.census.add(waves);
}

}  // namespace lanewise::sampling
