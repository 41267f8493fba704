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

Stalls& Stalls::operator+=(const Stalls& other) {
  for (size_t cause = 0; cause < kStallCauses; ++cause) cycles[cause] += other.cycles[cause];
  return *this;
}

// Newest first, as a wait that follows many accesses tends to be held by the later ones.
void InstructionTiming::add_wait(u32 access, Cycles wave_cycles) {
  const auto known = std::ranges::find(waits.rbegin(), waits.rend(), access, &Wait::instruction);
  if (known == waits.rend()) return waits.push_back({access, wave_cycles});
  known->wave_cycles += wave_cycles;
}

void InstructionTiming::add_own(const InstructionTiming& other) {
  stalls += other.stalls;
  lines += other.lines;
  excess_lines += other.excess_lines;
  lds_cycles += other.lds_cycles;
  conflict_cycles += other.conflict_cycles;
  scatter_cycles += other.scatter_cycles;
  for (const Wait& wait : other.waits) add_wait(wait.instruction, wait.wave_cycles);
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

DatapathCounts& DatapathCounts::operator+=(const DatapathCounts& other) {
  skipped_passes += other.skipped_passes;
  conflict_cycles += other.conflict_cycles;
  cached_lane_reads += other.cached_lane_reads;
  return *this;
}

Stalls Timing::stalls() const {
  Stalls sum;
  for (const InstructionTiming& instruction : instructions) sum += instruction.stalls;
  return sum;
}

}  // namespace lanewise::stats
