#include "sim/core/lds_banks.h"

#include <algorithm>
#include <bit>

namespace lanewise::core {
namespace {

using exec::Direction;

constexpr u32 kBankBytes = 4;
constexpr u32 kMaxBanks = 128;

// A 16-byte read from 32 banks pairs lanes 0-3 with 20-23, 4-7 with 16-19, 8-11 with 28-31 and 12-15 with 24-27.
constexpr std::array<u64, 4> kWideReadPhases = {0x00F0'000F, 0x000F'00F0, 0xF000'0F00, 0x0F00'F000};

u32 phase_cycles(std::span<const u32> words, u64 lanes, u32 word_banks, bool broadcast) {
  std::array<u8, kMaxBanks> uses = {};
  std::array<u32, isa::kMaxWaveSize> seen;
  u32 seen_count = 0;
  u8 most = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 word = words[std::countr_zero(lanes)];
    u8& bank_uses = uses[word & (word_banks - 1)];
    if (broadcast && bank_uses > 0 && std::count(seen.begin(), seen.begin() + seen_count, word) > 0) continue;
    seen[seen_count++] = word;
    most = std::max(most, ++bank_uses);
  }
  return most;
}

}  // namespace

BankTime LdsBanks::time(exec::Pc pc, const exec::InstructionInfo& info, const exec::Access& access) {
  const u64 lanes = access.lds_lanes;
  if (lanes == 0) return {};
  const u32 word_bytes = std::bit_ceil(std::max<u32>(info.lane_bytes, kBankBytes));
  const u32 parts = access.lds_parts;
  if (access.lds_pattern != exec::Access::Pattern::Scattered && info.direction != Direction::Atomic &&
      info.lane_bytes != 12) {
    const u32 phases = busy_phases(lanes, word_bytes) * parts;
    return {phases, phases};
  }

  Pattern pattern{.lanes = lanes, .word_bytes = word_bytes, .direction = info.direction};
  const u32 shift = std::countr_zero(word_bytes);
  const u32 first = access.lds_addresses[std::countr_zero(lanes)] >> shift;
  for (u32 lane = 0; lane < isa::kMaxWaveSize; ++lane)
    pattern.words[lane] = (access.lds_addresses[lane] >> shift) - first;

  known_.resize(kKnownPatterns);
  Known& known = known_[pc % kKnownPatterns];
  if (known.pattern != pattern) known = {pattern, measure(pattern)};
  return {known.time.phases * parts, known.time.cycles * parts};
}

u32 LdsBanks::lanes_per_phase(u32 word_bytes) const {
  return std::clamp(banks_ * kBankBytes / word_bytes, 1U, isa::kMaxWaveSize);
}

u32 LdsBanks::busy_phases(u64 lanes, u32 word_bytes) const {
  const u32 width = lanes_per_phase(word_bytes);
  u32 phases = 0;
  for (u32 first = 0; first < isa::kMaxWaveSize; first += width) phases += (lanes >> first & low_bits(width)) != 0;
  return phases;
}

BankTime LdsBanks::measure(const Pattern& pattern) const {
  const u32 width = lanes_per_phase(pattern.word_bytes);
  const u32 word_banks = std::max(banks_ * kBankBytes / pattern.word_bytes, 1U);
  const bool wide_read = pattern.direction == Direction::Load && pattern.word_bytes == 16 && banks_ == 32;
  BankTime time;
  for (u32 phase = 0; phase * width < isa::kMaxWaveSize; ++phase) {
    const u64 members = wide_read ? kWideReadPhases[phase % 4] << (phase / 4 * 32) : low_bits(width) << (phase * width);
    const u64 lanes = pattern.lanes & members;
    if (lanes == 0) continue;
    ++time.phases;
    time.cycles += phase_cycles(pattern.words, lanes, word_banks, pattern.direction != Direction::Atomic);
  }
  return time;
}

}  // namespace lanewise::core
