// How long the banks of the LDS take over one instruction.
#pragma once

#include <array>
#include <vector>

#include "sim/exec/access.h"
#include "sim/exec/program.h"

namespace lanewise::core {

struct BankTime {
  u32 phases = 0;  // The cycles that it would take without conflicts.
  u32 cycles = 0;
};

// Lanes go through in phases, as many at a time as could use every bank once. Within a phase, different words of one
// bank take a cycle each; one word is broadcast, except to atomics.
class LdsBanks {
 public:
  explicit LdsBanks(u32 banks) : banks_(banks) {}

  BankTime time(exec::Pc pc, const exec::InstructionInfo& info, const exec::Access& access);

 private:
  // Addresses in units of the access's size, from the first active lane's. Moving them all changes no conflict.
  struct Pattern {
    std::array<u32, isa::kMaxWaveSize> words = {};
    u64 lanes = 0;
    u32 word_bytes = 0;
    exec::Direction direction = exec::Direction::None;

    bool operator==(const Pattern&) const = default;
  };
  struct Known {
    Pattern pattern;
    BankTime time;
  };
  static constexpr u32 kKnownPatterns = 128;

  u32 lanes_per_phase(u32 word_bytes) const;
  u32 busy_phases(u64 lanes, u32 word_bytes) const;
  BankTime measure(const Pattern& pattern) const;

  u32 banks_;
  std::vector<Known> known_;  // By PC, since an instruction tends to repeat its pattern.
};

}  // namespace lanewise::core
