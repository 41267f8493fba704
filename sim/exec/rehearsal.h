// Runs a copy of a work-group against memory as it stands, to see what its waves will do. Internal to sim/exec.
#pragma once

#include <vector>

#include "sim/exec/deadlock.h"
#include "sim/exec/executor.h"

namespace lanewise::exec {

enum class Fate : u8 {
  Repeats,  // It comes back to the same registers, with nothing changed on the way.
  ReachesBarrier,
  Acts,     // It changes memory or LDS, reads a clock, ends or faults.
  Unknown,  // None of those within the budget.
};

struct Read {
  Pc pc = 0;
  bool in_lds = false;
  u64 address = 0;           // The lowest lane's in LDS, and otherwise the lowest.
  bool is_coherent = false;  // Volatile, atomic or of LDS, so it can see what another wave has written.
  u32 times = 0;
};

// What a wave does, for a report. Of one that repeats, it covers one round.
struct Trail {
  std::vector<Read> reads;
  Pc first = ~Pc{0};  // The range of the code.
  Pc last = 0;
  u64 lanes = 0;  // That were ever on.
  bool reads_clock = false;

  std::vector<Read> polls() const;  // The coherent reads that it made again and again.
};

class Rehearsal {
 public:
  enum class Barriers : u8 { Stop, Pass };

  explicit Rehearsal(const Launch& launch);

  void copy(const GroupAtRest& group);
  const Wave& wave(u32 index) { return group_.waves()[index]; }

  // Goes on with one wave of the copy, for up to `budget` instructions. With a trail it goes past clocks too.
  Fate follow(u32 index, Barriers barriers, u64 budget, Trail* trail = nullptr);

  u64 work() const { return work_; }  // So far, in wave instructions or what takes as long.

 private:
  struct Snapshot {
    Pc pc = ~Pc{0};
    u32 mode = 0;
    bool scc = false;
    bool waits_in_gws = false;
    decltype(Wave::sgprs) sgprs = {};
    std::vector<u32> vgprs;
    std::vector<u32> scratch;
  };

  std::span<u32> vector_registers(const Wave& wave) const;
  void take_snapshot(const Wave& wave);
  bool matches_snapshot(const Wave& wave);
  bool step_changes_memory(Wave& wave);
  bool step_changes_memory(Wave& wave, Trail& trail);

  const Launch& launch_;
  Executor executor_;
  StoreBuffer stores_;
  WorkGroup group_;
  std::span<const u8> original_lds_;
  Snapshot snapshot_;
  u64 work_;
};

}  // namespace lanewise::exec
