// The steps of make_profile, in its order. Internal to sim/profile.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/profile/profile.h"

namespace lanewise::profile {

// Which of a program's instructions a profile holds, and the part of the compiler that made each.
struct Listing {
  std::vector<exec::Pc> pcs;  // Rising.
  std::vector<isa::Origin> origins;
  std::vector<bool> loop_exits;  // Jumps that can both stay in a loop and leave it.

  u32 size() const { return pcs.size(); }
  u32 index_of(exec::Pc pc) const { return std::ranges::lower_bound(pcs, pc) - pcs.begin(); }
  bool holds(exec::Pc pc) const { return std::ranges::binary_search(pcs, pc); }
  bool is_spill(u32 index) const {
    return origins[index] == isa::Origin::Spill || origins[index] == isa::Origin::Reload;
  }
  // A loop would need its jump on any machine.
  bool is_structure(u32 index) const {
    return (origins[index] == isa::Origin::Mask || origins[index] == isa::Origin::Flow) && !loop_exits[index];
  }
};

using Instructions = std::span<const stats::InstructionProfile>;

Listing make_listing(const KernelRun& run);
std::vector<stats::InstructionProfile> profile_instructions(const KernelRun& run, const Listing& listing,
                                                            std::vector<stats::SourceFile>& sources);
std::vector<bool> find_loop_exits(const KernelRun& run, const Listing& listing, Instructions instructions);
stats::DivergenceProfile profile_divergence(const KernelRun& run, const Listing& listing, Instructions instructions);
stats::PressureProfile profile_pressure(const KernelRun& run, const Listing& listing, Instructions instructions);
stats::Roofline profile_roofline(const KernelRun& run, const Listing& listing, Instructions instructions);
std::vector<stats::Finding> make_findings(const KernelRun& run, const Listing& listing, const stats::Profile& profile);

// An instruction's place, or if it has none that of the nearest one before it.
stats::Place nearest_place(Instructions instructions, u32 index);

void add_overhead(stats::Overhead& overhead, const stats::Cost& cost);

}  // namespace lanewise::profile
