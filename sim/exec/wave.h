// The state of waves and work-groups.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/exec/huge_pages.h"
#include "sim/exec/launch.h"

namespace lanewise::exec {

class WorkGroup;
class Checker;

// The lanes that are off, by the branch that turned them off.
struct IdleLanes {
  static constexpr Pc kUnfilled = ~Pc{0};  // In place of a branch, for lanes that have no item.

  struct Set {
    u64 lanes = 0;
    u64 since = 0;
    Pc branch = 0;
  };

  std::optional<Pc> deciding;  // The branch that the wave's last change of EXEC belongs to.
  u64 clock = 0;               // Vector instructions that ran with any lane off.
  std::vector<Set> sets;       // Disjoint, oldest first.
};

struct alignas(64) Wave {
  Pc pc = 0;  // The next instruction.
  u32 mode = 0;
  u32* vgprs = nullptr;  // Lane l of register r is at [r * stride + l]. AGPRs lie below v0.
  u64 all_lanes = 0;
  WorkGroup* group = nullptr;
  u32 stride = 0;
  u32 index = 0;  // In its group.
  bool scc = false;
  bool ended = false;
  bool at_barrier = false;  // For whoever schedules the waves to clear.

  std::array<u32, 132> sgprs = {};  // By operand code, so VCC, M0 and EXEC are among them. See op.h for the rest.
  IdleLanes idle;
  std::optional<std::array<u32, 2>> sync_state;  // While it waits in GWS: what the resource held when it arrived.

  std::vector<u32> scratch;  // Laid out like the VGPRs, and grown as it is touched.
  u64 scratch_address = 0;

  u64 sgpr_pair(u32 first) const {
    u64 value = 0;
    std::memcpy(&value, &sgprs[first], sizeof value);
    return value;
  }
  void set_sgpr_pair(u32 first, u64 value) { std::memcpy(&sgprs[first], &value, sizeof value); }
  u64 exec() const { return sgpr_pair(isa::kExec); }
};

// Where a work-group runs.
struct Placement {
  u32 xcd = 0;
  u32 unit = 0;  // In its XCD.
  u32 slot = 0;  // Small, and unique among the chip's resident groups: it gives private memory its addresses.
};

// Owns the registers and LDS of one resident group. Reuse it for the next group, of any launch: that allocates nothing.
class WorkGroup {
 public:
  WorkGroup();
  ~WorkGroup();
  WorkGroup(const WorkGroup&) = delete;
  WorkGroup& operator=(const WorkGroup&) = delete;

  // Puts the waves of the launch's group `index` at the kernel's entry, with all other state zero.
  void start(const Launch& launch, u64 index, Placement placement = {});

  std::span<Wave> waves() { return {waves_.data(), wave_count_}; }  // Fewer in a partial group.
  std::span<u8> lds() const { return lds_; }
  const Launch& launch() const { return *launch_; }
  const std::array<u32, 3>& id() const { return id_; }
  const Placement& placement() const { return placement_; }
  Checker& checker() const { return *checker_; }           // Only under --check.
  std::vector<u8>& spare_lanes() { return spare_lanes_; }  // LaneUse's, and empty when the group starts.

  // "work-group (3, 0, 0), wave 1" and "work-group (3, 0, 0), work-item (70, 0, 0)", for messages.
  std::string describe(const Wave& wave) const;
  std::string describe(const Wave& wave, u32 lane) const;
  std::string describe_item(u32 item) const;  // Without the group.

 private:
  struct alignas(64) Line {
    std::array<u32, 16> words;
  };

  void start_wave(Wave& wave, std::span<const u32> item_ids) const;

  const Launch* launch_ = nullptr;
  std::array<u32, 3> id_ = {};
  Placement placement_;
  HotVector<Wave> waves_;
  size_t wave_count_ = 0;
  std::span<u8> lds_;
  std::vector<u8> spare_lanes_;
  std::unique_ptr<Checker> checker_;
  HotVector<Line> storage_;  // LDS, then each wave's registers.
};

}  // namespace lanewise::exec
