#include "sim/stats/timing.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lanewise::stats {

std::string_view stall_name(Stall cause) {
  static constexpr std::array<std::string_view, kStallCauses> kNames = {
      "issued",  "valu_busy", "scalar_busy", "lds_busy",   "vmem_busy", "wait_vmem",  "wait_lds", "wait_smem",
      "barrier", "branch",    "nop",         "mode_write", "dispatch",  "wave_limit", "fetch"};
  return kNames[static_cast<size_t>(cause)];
}

std::string_view level_name(Level level) {
  static constexpr std::array<std::string_view, kLevels> kNames = {"lds", "scalar_l1",      "vector_l1",
                                                                   "l2",  "infinity_cache", "hbm"};
  return kNames[static_cast<size_t>(level)];
}

Cycles Stalls::total() const { return std::accumulate(cycles.begin(), cycles.end(), Cycles{0}); }

// Newest first, as a wait that follows many accesses tends to be held by the later ones.
void InstructionTiming::add_wait(u32 access, Cycles wave_cycles) {
  const auto known = std::ranges::find(waits.rbegin(), waits.rend(), access, &Wait::instruction);
  if (known == waits.rend()) return waits.push_back({access, wave_cycles});
  known->wave_cycles += wave_cycles;
}

void Census::add(std::vector<u32> sample) {
  constexpr size_t kMostSamples = 128;
  samples.push_back(std::move(sample));
  if (samples.size() < kMostSamples) return;
  for (size_t kept = 1; kept < kMostSamples / 2; ++kept) samples[kept] = std::move(samples[2 * kept]);
  samples.resize(kMostSamples / 2);
  interval *= 2;
}

Traffic& Traffic::operator+=(const Traffic& other) {
  accesses += other.accesses;
  hits += other.hits;
  bytes += other.bytes;
  return *this;
}

Stalls Timing::stalls() const {
  Stalls sum;
  for (const InstructionTiming& instruction : instructions) {
    for (size_t cause = 0; cause < kStallCauses; ++cause) sum.cycles[cause] += instruction.stalls.cycles[cause];
  }
  return sum;
}

}  // namespace lanewise::stats
