// What a run measured, as plain data: the input of every report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/types.h"
#include "sim/stats/profile.h"
#include "sim/stats/timing.h"

namespace lanewise::stats {

struct DivergenceResult {
  u64 vector_instructions = 0;
  f64 simd_efficiency = 1;  // The share of lanes that are active, over vector instructions.
  u64 branches = 0;
  u64 divergent_branches = 0;

  bool operator==(const DivergenceResult&) const = default;
};

struct RegisterResult {
  u32 vgprs = 0;  // VGPRs plus AGPRs.
  u32 sgprs = 0;  // Without the special registers.
  u32 peak_live_vgprs = 0;
  u32 vgpr_spills = 0;
  u32 sgpr_spills = 0;
  u32 scratch_bytes = 0;  // Per work-item.

  // These three depend on the launch, and are those of the launch with the lowest occupancy.
  u32 lds_bytes = 0;
  u32 waves_per_simd = 0;
  std::string limiter;  // An isa::limiter_name.

  bool operator==(const RegisterResult&) const = default;
};

struct ModeResult {
  u32 setregs = 0;  // In the code.
  u64 setregs_executed = 0;

  bool operator==(const ModeResult&) const = default;
};

struct StallResult {
  std::string cause;
  u64 wave_cycles = 0;

  bool operator==(const StallResult&) const = default;
};

struct MemoryLevelResult {
  std::string level;
  u64 accesses = 0;
  u64 hits = 0;
  u64 bytes = 0;

  bool operator==(const MemoryLevelResult&) const = default;
};

struct EnergyResult {
  std::string event;
  u64 count = 0;
  f64 joules = 0;

  bool operator==(const EnergyResult&) const = default;
};

// How much of a kernel, or of a run, went through the timing model.
struct SamplingResult {
  bool estimated = false;   // Cycles and all that depends on them are scaled up from that part.
  f64 simulated_share = 1;  // Of the wave instructions that the result covers.

  bool operator==(const SamplingResult&) const = default;
};

// What --time-only ran without timing, and so left out of every other figure.
struct LeftOutResult {
  u64 launches = 0;
  u64 wave_instructions = 0;
  std::vector<std::string> unmatched;  // Its terms that chose no launch.

  bool operator==(const LeftOutResult&) const = default;
};

// Sums over a kernel's launches. A functional run has no cycles, stalls, memory levels or energy.
struct KernelResult {
  std::string name;      // Demangled, without its parameters.
  std::string symbol;    // As in the code object.
  std::string location;  // "file:line", or empty.
  u64 launches = 0;
  u64 groups = 0;
  u64 waves = 0;
  u64 cycles = 0;
  u64 wave_cycles = 0;
  u64 wave_instructions = 0;
  u64 lane_instructions = 0;
  DivergenceResult divergence;
  RegisterResult registers;
  ModeResult mode;
  std::vector<StallResult> stalls;        // `issued` among them; they add up to wave_cycles.
  std::vector<MemoryLevelResult> memory;  // Nearest level first.
  DatapathCounts datapath;
  std::vector<EnergyResult> energy;  // An estimate.
  Profile profile;
  std::optional<SamplingResult> sampling;  // With --sample.

  f64 estimated_joules() const {
    f64 sum = 0;
    for (const EnergyResult& part : energy) sum += part.joules;
    return sum;
  }
  bool operator==(const KernelResult&) const = default;
};

struct TotalResult {
  u64 cycles = 0;
  u64 wave_instructions = 0;
  f64 estimated_joules = 0;

  bool operator==(const TotalResult&) const = default;
};

// The only part of a result that may vary between runs. Times are CPU seconds.
struct HostResult {
  f64 compile_seconds = 0;
  f64 simulation_seconds = 0;
  std::string simd_target;
  u32 threads = 1;
  f64 serial_share = 1;  // Of the simulation's work, that which one thread did while the others had none.

  bool operator==(const HostResult&) const = default;
};

struct Result {
  std::optional<bool> verified;  // Empty when nothing was checked. Whoever checks the answer sets it.
  bool timed = true;
  TotalResult total;
  HostResult host;
  std::vector<KernelResult> kernels;       // In order of first launch.
  std::vector<SourceFile> sources;         // The files that the profiles name.
  std::optional<SamplingResult> sampling;  // With --sample.
  std::optional<LeftOutResult> left_out;   // With --time-only.

  bool estimated() const { return sampling && sampling->estimated; }
  std::vector<f64> intervals_us;  // The times between events that the program asked for, in that order.
  bool partial = false;           // The run was interrupted, and this is what it had done.

  bool operator==(const Result&) const = default;
};

}  // namespace lanewise::stats
