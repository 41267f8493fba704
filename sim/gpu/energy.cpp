#include "sim/gpu/energy.h"

#include "sim/core/operands.h"

namespace lanewise::gpu {
namespace {

using config::EnergyEvent;
using isa::IssueClass;

class Counts {
 public:
  u64& operator[](EnergyEvent event) { return counts_[static_cast<size_t>(event)]; }

 private:
  std::array<u64, config::kEnergyEvents> counts_ = {};
};

void count_instruction(const isa::Instruction& instruction, const stats::InstructionCounts& run, bool has_cache,
                       Counts& counts) {
  const core::Operands operands = core::operands_of(instruction);
  counts[EnergyEvent::Instruction] += run.executions;
  counts[EnergyEvent::VgprRead] += run.active_lanes * operands.read.size();
  counts[EnergyEvent::VgprWrite] += run.active_lanes * operands.written.size();
  switch (instruction.op->issue) {
    case IssueClass::Salu:
    case IssueClass::Smem:
    case IssueClass::Branch: counts[EnergyEvent::ScalarOperation] += run.executions; return;
    case IssueClass::Internal:
    case IssueClass::Lds:
    case IssueClass::Vmem: return;
    case IssueClass::ValuF64: counts[EnergyEvent::F64Lane] += run.active_lanes; break;
    case IssueClass::Transcendental:
    case IssueClass::TranscendentalF64: counts[EnergyEvent::TranscendentalLane] += run.active_lanes; break;
    default: counts[EnergyEvent::ValuLane] += run.active_lanes;
  }
  // A read either hits or fills an entry.
  if (has_cache)
    counts[EnergyEvent::OperandCache] += run.active_lanes * (operands.read.size() + operands.written.size());
}

}  // namespace

std::vector<stats::EnergyResult> estimate_energy(const config::Machine& machine, const exec::Program& program,
                                                 const stats::Execution& execution, const stats::Timing& timing) {
  Counts counts;
  for (exec::Pc pc = 0; pc < execution.instructions.size(); ++pc) {
    if (execution.instructions[pc].executions == 0) continue;
    count_instruction(program.instruction(pc), execution.instructions[pc], machine.cu.operand_cache_registers > 0,
                      counts);
  }
  counts[EnergyEvent::VgprRead] -= timing.datapath.cached_lane_reads;
  counts[EnergyEvent::LdsByte] = timing.memory[stats::Level::Lds].bytes;
  counts[EnergyEvent::ScalarL1Byte] = timing.memory[stats::Level::ScalarL1].bytes;
  counts[EnergyEvent::VectorL1Byte] = timing.memory[stats::Level::VectorL1].bytes;
  counts[EnergyEvent::L2Byte] = timing.memory[stats::Level::L2].bytes;
  counts[EnergyEvent::InfinityCacheByte] = timing.memory[stats::Level::InfinityCache].bytes;
  counts[EnergyEvent::HbmByte] = timing.memory[stats::Level::Hbm].bytes;
  counts[EnergyEvent::CuCycle] = timing.cycles * machine.gpu.cus();

  std::vector<stats::EnergyResult> parts;
  for (size_t event = 0; event < config::kEnergyEvents; ++event) {
    const u64 count = counts[static_cast<EnergyEvent>(event)];
    parts.push_back({std::string(config::energy_event_name(static_cast<EnergyEvent>(event))), count,
                     count * machine.energy.picojoules[event] * 1e-12});
  }
  return parts;
}

}  // namespace lanewise::gpu
