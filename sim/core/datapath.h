// How long an instruction holds the vector ALU when that depends on its lanes and its operands: with lane skipping,
// register banks or an operand cache. Without those it depends on the issue class alone, and none of this is used.
#pragma once

#include <vector>

#include "sim/config/machine.h"
#include "sim/core/operands.h"
#include "sim/exec/program.h"
#include "sim/stats/timing.h"

namespace lanewise::core {

struct WaveDatapath {
  u64 exec = 0;  // Of the instructions in the wave's Lead.
  OperandCache cache;
};

class Datapath {
 public:
  static bool is_needed(const config::Cu& cu) {
    return cu.lane_skipping != config::LaneSkipping::None || cu.vgpr_banks > 0 || cu.operand_cache_registers > 0;
  }

  Datapath(const config::Cu& cu, const exec::Program& program, stats::DatapathCounts& counts);

  // `full_cycles` is the time for all of a wave's lanes without conflicts.
  u32 compute(exec::Pc pc, u32 full_cycles, WaveDatapath& wave);
  // Loads write to the banks only.
  void load(exec::Pc pc, WaveDatapath& wave) const { wave.cache.drop(operands_[pc].written); }

 private:
  u32 passes(u64 exec) const;
  u32 read_cycles(std::span<const u16> registers, const OperandCache& cache) const;

  config::Cu cu_;
  u32 full_passes_;
  std::vector<Operands> operands_;
  stats::DatapathCounts& counts_;
};

}  // namespace lanewise::core
