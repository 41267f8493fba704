// cu.wave_limit: only so many of a SIMD's waves run. The rest keep their slots, and the oldest of them takes over when
// a running wave ends or reaches a barrier, so a work-group of any size gets through its barriers.
#include "sim/core/compute_unit.h"

namespace lanewise::core {

// For a wave that is new or has passed a barrier. Follow it with admit_waves.
void ComputeUnit::ask_to_run(ResidentWave& wave, u32 position) {
  if (config_.wave_limit == 0) return resume(wave, position);
  wave.over_limit = true;
  simds_[wave.simd].park(position);
}

void ComputeUnit::admit_waves(Cycles from) {
  if (config_.wave_limit == 0) return;
  for (const Simd& simd : simds_) {
    u32 running = 0;
    for (u32 position = 0; position < simd.size(); ++position) {
      running += simd.wave(position).over_limit || simd.wave(position).at_barrier ? 0 : 1;
    }
    for (u32 position = 0; position < simd.size() && running < config_.wave_limit; ++position) {
      ResidentWave& wave = simd.wave(position);
      if (!wave.over_limit) continue;
      wave.over_limit = false;
      ++running;
      hold(wave, stats::Stall::WaveLimit, from);
      resume(wave, position);
    }
  }
}

}  // namespace lanewise::core
