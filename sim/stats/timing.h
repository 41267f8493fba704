// What the timing model counts.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise {
using Cycles = u64;  // Of the shader clock.
inline constexpr Cycles kNever = ~Cycles{0};
}  // namespace lanewise

namespace lanewise::stats {

// Where a wave's time goes. Every cycle from its placing to its end has exactly one cause.
enum class Stall : u8 {
  Issued,      // Issuing an instruction.
  ValuBusy,    // Ready, but the vector ALU is taken.
  ScalarBusy,  // Ready, but another wave has the scalar or branch unit.
  LdsBusy,     // Ready, but the LDS is taken or its queue is full.
  VmemBusy,    // Ready, but the vector memory pipe is taken or its queue is full.
  WaitVmem,    // Waiting for a vector memory access, at s_waitcnt or s_endpgm.
  WaitLds,     // The same for an LDS access.
  WaitSmem,    // The same for a scalar load.
  Barrier,     // Waiting for the rest of the work-group.
  Branch,      // Fetching the target of a taken branch.
  Nop,         // In s_nop or s_sleep.
  ModeWrite,   // Waiting for a write of MODE to take effect.
  Dispatch,    // Holding a slot before the first instruction.
  WaveLimit,   // Holding a slot while cu.wave_limit other waves run.
  Fetch,       // Waiting for code that the instruction cache had lost.
};
inline constexpr size_t kStallCauses = static_cast<size_t>(Stall::Fetch) + 1;
std::string_view stall_name(Stall cause);

// Wave-cycles by cause.
struct Stalls {
  std::array<Cycles, kStallCauses> cycles = {};

  Cycles& operator[](Stall cause) { return cycles[static_cast<size_t>(cause)]; }
  Cycles operator[](Stall cause) const { return cycles[static_cast<size_t>(cause)]; }
  Cycles total() const;
  Stalls& operator+=(const Stalls& other);
  bool operator==(const Stalls&) const = default;
};

// The wave-cycles that one instruction spent waiting for the accesses of another.
struct Wait {
  u32 instruction = 0;
  Cycles wave_cycles = 0;

  bool operator==(const Wait&) const = default;
};

struct InstructionTiming {
  Stalls stalls;
  Cycles waited_for = 0;       // Wave-cycles that waits spent on this memory access.
  u64 lines = 0;               // Cache lines that it touched.
  u64 excess_lines = 0;        // Those that adjacent addresses would not have needed.
  Cycles lds_cycles = 0;       // Its time in the LDS's banks.
  Cycles conflict_cycles = 0;  // What bank conflicts added to that.
  std::vector<Wait> waits;
  Cycles scatter_cycles = 0;  // What the order of its lanes added to its time in the vector L1.

  void add_wait(u32 access, Cycles wave_cycles);
  void add_own(const InstructionTiming& other);  // All but `waited_for`, which other instructions' waits make up.

  bool operator==(const InstructionTiming&) const = default;
};

enum class Level : u8 { Lds, ScalarL1, VectorL1, L2, InfinityCache, Hbm };
inline constexpr size_t kLevels = static_cast<size_t>(Level::Hbm) + 1;
std::string_view level_name(Level level);

// An access is one line, or in the LDS one instruction, which hits if it has no bank conflict. A line that is already
// being fetched is a hit, and so is every access to HBM.
struct Traffic {
  u64 accesses = 0;
  u64 hits = 0;
  u64 bytes = 0;

  void count(bool hit, u64 size_bytes) {
    ++accesses;
    hits += hit ? 1 : 0;
    bytes += size_bytes;
  }
  Traffic& operator+=(const Traffic& other);
  bool operator==(const Traffic&) const = default;
};

struct MemoryTraffic {
  std::array<Traffic, kLevels> levels = {};

  Traffic& operator[](Level level) { return levels[static_cast<size_t>(level)]; }
  const Traffic& operator[](Level level) const { return levels[static_cast<size_t>(level)]; }
  bool operator==(const MemoryTraffic&) const = default;
};

// What lane skipping, register banks and the operand cache did; all zero on a machine without them.
struct DatapathCounts {
  u64 skipped_passes = 0;      // Groups of simd_width lanes that the vector ALU left out.
  Cycles conflict_cycles = 0;  // What bank conflicts added to its busy time.
  u64 cached_lane_reads = 0;   // Registers that it read from the operand cache, times their active lanes.

  DatapathCounts& operator+=(const DatapathCounts& other);
  bool operator==(const DatapathCounts&) const = default;
};

// Where the resident waves were, at evenly spaced cycles from 0. The interval doubles whenever the samples fill up.
struct Census {
  Cycles interval = 256;
  std::vector<std::vector<u32>> samples;  // Each wave's instruction.

  Cycles next_cycle() const { return samples.size() * interval; }
  void add(std::vector<u32> sample);
  bool operator==(const Census&) const = default;
};

// Sums over launches of one kernel.
struct Timing {
  Cycles cycles = 0;                            // From the first dispatch to the last write-back.
  Cycles wave_cycles = 0;                       // The lifetimes of all waves.
  std::vector<InstructionTiming> instructions;  // Indexed like the instructions of the exec::Program.
  MemoryTraffic memory;
  DatapathCounts datapath;
  Census census;  // With the launches laid end to end.

  Stalls stalls() const;  // They add up to wave_cycles.
  bool operator==(const Timing&) const = default;
};

}  // namespace lanewise::stats
