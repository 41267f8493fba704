#include "sim/exec/spin_probe.h"

#include <algorithm>

namespace lanewise::exec {
namespace {

constexpr Pc kNearby = 16;
constexpr u32 kMostBlocks = 8;

}  // namespace

bool SpinProbe::may_spin(const Wave& wave) const {
  const std::span<const InstructionInfo> infos =
      launch_.program().infos().subspan(wave.pc - std::min(wave.pc, kNearby));
  return std::ranges::any_of(infos.first(std::min<size_t>(infos.size(), 2 * kNearby)), [](const InstructionInfo& info) {
    return info.direction == Direction::Atomic ? info.sc0 : info.direction == Direction::Load && info.sc1;
  });
}

// The first round may read a value that has changed since the wave's last turn.
bool SpinProbe::spins(Executor& executor, Wave& wave, u64 cycle, u64& executed) {
  if (repeats(executor, wave, cycle, executed)) return true;
  return !wave.ended && !wave.at_barrier && repeats(executor, wave, cycle, executed);
}

bool SpinProbe::repeats(Executor& executor, Wave& wave, u64 cycle, u64& executed) {
  const Pc start = wave.pc;
  const auto sgprs = wave.sgprs;
  vgprs_.assign(wave.vgprs, wave.vgprs + size_t{launch_.registers().vgprs} * wave.stride);
  for (u32 block = 0; block < kMostBlocks; ++block) {
    executed += executor.run(wave, cycle + executed, 1);
    if (wave.ended || wave.at_barrier) return false;
    if (wave.pc == start) return wave.sgprs == sgprs && std::equal(vgprs_.begin(), vgprs_.end(), wave.vgprs);
  }
  return false;
}

}  // namespace lanewise::exec
