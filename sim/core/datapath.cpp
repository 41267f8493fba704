#include "sim/core/datapath.h"

#include <algorithm>
#include <array>
#include <bit>

namespace lanewise::core {

Datapath::Datapath(const config::Cu& cu, const exec::Program& program, stats::DatapathCounts& counts)
    : cu_(cu), full_passes_(ceil_div(cu.wave_size, cu.simd_width)), counts_(counts) {
  for (exec::Pc pc = 0; pc < program.size(); ++pc) operands_.push_back(operands_of(program.instruction(pc)));
}

u32 Datapath::compute(exec::Pc pc, u32 full_cycles, WaveDatapath& wave) {
  const Operands& operands = operands_[pc];
  const u32 pass_count = operands.ignores_exec ? full_passes_ : std::max(passes(wave.exec), 1U);
  const u32 alu_cycles = full_cycles / full_passes_;
  const u32 pass_cycles = std::max(alu_cycles, read_cycles(operands.read, wave.cache));
  const u64 hits = std::ranges::count_if(operands.read, [&](u16 number) { return wave.cache.holds(number); });
  wave.cache.use(operands.read);
  wave.cache.use(operands.written);

  counts_.skipped_passes += full_passes_ - pass_count;
  counts_.conflict_cycles += u64{pass_count} * (pass_cycles - alu_cycles);
  counts_.cached_lane_reads += hits * std::popcount(wave.exec);
  return pass_count * pass_cycles;
}

u32 Datapath::passes(u64 exec) const {
  switch (cu_.lane_skipping) {
    case config::LaneSkipping::None: return full_passes_;
    case config::LaneSkipping::Compact: return ceil_div(static_cast<u32>(std::popcount(exec)), cu_.simd_width);
    case config::LaneSkipping::EmptyGroups: break;
  }
  u32 used = 0;
  for (u32 first = 0; first < cu_.wave_size; first += cu_.simd_width) {
    used += (exec >> first & low_bits(cu_.simd_width)) != 0 ? 1 : 0;
  }
  return used;
}

u32 Datapath::read_cycles(std::span<const u16> registers, const OperandCache& cache) const {
  if (cu_.vgpr_banks == 0) return 0;
  std::array<u8, config::kMaxVgprBanks> reads = {};
  u32 most = 0;
  for (const u16 number : registers) {
    if (!cache.holds(number)) most = std::max<u32>(most, ++reads[number % cu_.vgpr_banks]);
  }
  return ceil_div(most, cu_.vgpr_bank_ports);
}

}  // namespace lanewise::core
