// A kernel's counters traced to its instructions and source lines, as plain data. docs/metrics.md defines each figure.
// Everything is summed over the kernel's launches. A functional run leaves what needs a clock at zero or empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/stats/timing.h"

namespace lanewise::stats {

struct SourceFile {
  std::string path;
  std::string text;  // Empty if the file could not be read.

  bool operator==(const SourceFile&) const = default;
};

struct Place {
  u32 file = 0;  // Index in Result::sources, if the place is known.
  u32 line = 0;  // From 1.

  bool known() const { return line != 0; }
  auto operator<=>(const Place&) const = default;
};

// What instructions and lines both have. The figures of a line are the sums of its instructions'.
struct Cost {
  u64 executions = 0;  // By waves.
  u64 vector_executions = 0;
  u64 active_lanes = 0;     // Summed over the vector executions.
  Stalls stalls;            // Wave-cycles spent here.
  Cycles waited_for = 0;    // Wave-cycles that waits, wherever they are, spent on the accesses made here.
  u64 global_accesses = 0;  // Executions of vector memory instructions.
  u64 cache_lines = 0;      // That those touched.
  u64 excess_lines = 0;     // Those that adjacent addresses would not have needed.
  Cycles lds_cycles = 0;    // In the LDS's banks, conflicts included.
  Cycles conflict_cycles = 0;
  Cycles scatter_cycles = 0;  // What the order of their lanes added to the accesses' time in the vector L1.

  f64 mean_active_lanes() const {
    return vector_executions == 0 ? 0 : static_cast<f64>(active_lanes) / static_cast<f64>(vector_executions);
  }
  Cost& operator+=(const Cost& other);
  bool operator==(const Cost&) const = default;
};

struct InstructionProfile {
  u64 offset = 0;  // In the code object's image.
  std::string text;
  Place place;
  std::string origin;  // An isa::origin_name. For code from elsewhere, what the instruction itself shows.
  u32 live_vgprs = 0;
  u32 live_sgprs = 0;
  std::optional<u32> jump_target;  // Index in Profile::instructions, as is every `instruction` below.
  Cost cost;
  std::vector<Wait> waits;  // The accesses that it waited for, costliest first.

  bool operator==(const InstructionProfile&) const = default;
};

struct LineProfile {
  Place place;         // One entry, with an unknown place, holds the instructions that have no line.
  u32 live_vgprs = 0;  // The most at any of its instructions.
  u32 live_sgprs = 0;
  Cost cost;

  bool operator==(const LineProfile&) const = default;
};

struct BranchProfile {
  u32 instruction = 0;
  Place place;
  bool is_loop = false;  // It decides whether to leave a loop.
  u64 executions = 0;
  u64 splits = 0;
  u64 lost_lane_cycles = 0;  // One for each vector instruction that ran while this branch kept a lane off.

  bool operator==(const BranchProfile&) const = default;
};

// What the instructions of one origin cost.
struct Overhead {
  u32 instructions = 0;
  u64 executions = 0;
  Cycles wave_cycles = 0;  // With the waits for their accesses.

  bool operator==(const Overhead&) const = default;
};

struct DivergenceProfile {
  std::vector<u64> active_lanes;        // [n] is the vector instructions that ran with n lanes, up to the wave size.
  std::vector<BranchProfile> branches;  // Those that ran, in code order.
  u64 unfilled_lane_cycles = 0;         // Lost to waves that started with fewer items than lanes.
  Overhead structurization;             // Mask handling and flow blocks.

  // Upper bounds, not predictions: the share of the vector instructions' SIMD cycles that ideal compaction would save.
  f64 wave_compaction_bound = 0;
  f64 group_compaction_bound = 0;

  bool operator==(const DivergenceProfile&) const = default;
};

struct LiveVariable {
  std::string name;
  u32 vgprs = 0;
  u32 sgprs = 0;

  bool operator==(const LiveVariable&) const = default;
};

// The whole chip at one moment. Registers are counted per wave and summed over the resident waves.
struct RegisterSample {
  Cycles cycle = 0;  // With the kernel's launches laid end to end.
  u64 waves = 0;
  u64 allocated_vgprs = 0;
  u64 live_vgprs = 0;

  bool operator==(const RegisterSample&) const = default;
};

// The pressure curve is the live_vgprs of Profile::instructions. RegisterResult has the occupancy and its limiter.
struct PressureProfile {
  u32 peak_instruction = 0;
  Place peak_place;
  std::vector<LiveVariable> peak_variables;  // Largest first; empty for code from elsewhere.
  u32 allocated_vgprs = 0;                   // Per wave, rounded up to the granule.
  f64 mean_live_vgprs = 0;                   // Weighted by wave-cycles, or without a clock by executions.
  std::vector<RegisterSample> timeline;

  f64 achieved_waves_per_simd = 0;
  u32 next_waves_per_simd = 0;  // What shedding the registers below would give; zero if fewer would not help.
  u32 vgprs_to_shed = 0;
  u32 sgprs_to_shed = 0;

  Overhead spills;      // Spills and reloads.
  u64 spill_bytes = 0;  // That they moved to and from private memory.

  bool operator==(const PressureProfile&) const = default;
};

struct RooflineLevel {
  std::string level;  // A level_name.
  u64 bytes = 0;
  f64 peak_bytes_per_cycle = 0;

  bool operator==(const RooflineLevel&) const = default;
};

// Operations are those of active lanes, and a floating-point multiply-add is two. Peaks are the whole chip's.
struct Roofline {
  u64 flops = 0;
  u64 integer_operations = 0;
  f64 peak_flops_per_cycle = 0;  // With unpacked 32-bit fused multiply-adds.
  f64 peak_integer_operations_per_cycle = 0;
  std::vector<RooflineLevel> levels;  // Nearest first.

  bool operator==(const Roofline&) const = default;
};

struct Finding {
  // divergent_branch, divergent_loop, structurization, uncoalesced_access, scattered_lanes, bank_conflict,
  // register_pressure, spills, memory_wait, barrier or mode_writes.
  std::string kind;
  Place place;
  u32 instruction = 0;
  Cycles wave_cycles = 0;  // An estimate of what it costs.
  Cycles cycles = 0;       // The same share of the kernel's cycles.
  std::string message;     // What happens, with figures and without the place.
  std::string advice;      // What to change.

  bool operator==(const Finding&) const = default;
};

struct FlowBlock {
  std::string path;
  u32 first_line = 0;  // Zero if it has none.
  u32 last_line = 0;
  bool is_flow = false;            // Added on the way to structured control flow.
  bool masks = false;              // It ends in a branch that is made by switching lanes off.
  std::optional<u32> instruction;  // A typical one: a vector instruction, if it has any.
  std::vector<u32> successors;     // Indices in the graph.

  bool operator==(const FlowBlock&) const = default;
};

struct FlowGraph {
  std::string stage;              // "before" or "after" structurization, or "machine".
  std::vector<FlowBlock> blocks;  // In layout order, entry first.

  bool operator==(const FlowGraph&) const = default;
};

struct Profile {
  std::vector<InstructionProfile> instructions;  // The kernel's, and those that ran elsewhere, in code order.
  std::vector<LineProfile> lines;                // By file and line.
  DivergenceProfile divergence;
  PressureProfile pressure;
  Roofline roofline;
  std::vector<Finding> findings;  // Costliest first.
  std::vector<FlowGraph> graphs;

  bool operator==(const Profile&) const = default;
};

// Whether every instruction and file that it names exists. Readers check this, so that reports need not.
bool indices_in_range(const Profile& profile, size_t source_count);

}  // namespace lanewise::stats
