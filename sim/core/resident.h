// What the timing model knows of the waves and work-groups on a compute unit.
#pragma once

#include <array>
#include <vector>

#include "sim/core/datapath.h"
#include "sim/core/wait_counter.h"
#include "sim/exec/huge_pages.h"
#include "sim/exec/wave.h"

namespace lanewise::core {

// Instructions that have been executed but not yet issued. Running a wave ahead while its registers are in the host's
// cache is what makes a full chip fast; all that issue needs afterwards is where the branches went.
struct Lead {
  static constexpr u32 kMaxBranches = 8;
  static constexpr u32 kMaxInstructions = 256;

  u16 instructions = 0;
  u8 branches_issued = 0;
  std::array<exec::Pc, kMaxBranches> targets = {};
};

struct PlacedLaunch;
struct ResidentGroup;

struct alignas(64) ResidentWave {
  static constexpr u8 kVmCapacity = 63;
  static constexpr u8 kLgkmCapacity = 15;

  Cycles ready_at = 0;  // Its time is accounted for up to here.
  exec::Pc pc = 0;      // The next instruction to issue.
  exec::Pc last_pc = 0;
  u8 simd = 0;
  memory::LaunchSlot launch = 0;
  bool at_barrier = false;
  bool over_limit = false;
  bool ending = false;  // Past s_endpgm.
  Lead lead;

  WaitCounter vm{kVmCapacity};
  WaitCounter lgkm{kLgkmCapacity};
  Cycles atomic_results_at = 0;  // The end of the quantum of its last atomic, when the results reach its registers.
  Cycles placed_at = 0;
  u64 executed = 0;
  exec::Wave* state = nullptr;
  ResidentGroup* group = nullptr;
};

struct ResidentGroup : exec::HotObject {
  exec::WorkGroup state;
  const PlacedLaunch* launch = nullptr;
  exec::HotVector<ResidentWave> waves;
  std::vector<WaveDatapath> datapaths;  // One for each wave, if the launch has a Datapath.
  u64 index = 0;                        // In the launch.
  u32 slot = 0;
  u32 running = 0;  // Waves that have not reached s_endpgm.
  u32 at_barrier = 0;
  u32 resident = 0;  // Waves that still hold a slot.
};

}  // namespace lanewise::core
