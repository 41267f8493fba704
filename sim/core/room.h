// The wave slots, registers and LDS of a compute unit, which the work-groups of all launches share.
#pragma once

#include <vector>

#include "isa/target.h"

namespace lanewise::core {

// What a launch's work-groups take, in whole granules.
struct Footprint {
  u32 waves_per_group = 0;
  u32 vgprs = 0;  // For each wave.
  u32 sgprs = 0;
  u32 lds_bytes = 0;
};

Footprint footprint_of(const isa::Target& target, const isa::ResourceUse& use);

// Only amounts count: there is no fragmentation.
class Room {
 public:
  explicit Room(const isa::Target& target);

  u32 waves_that_fit(const Footprint& footprint) const;
  bool fits_lds(const Footprint& footprint) const { return footprint.lds_bytes <= lds_bytes_; }

  // Returns the SIMD with the fewest waves among those with room, of which there must be one. Equals take turns.
  u32 add_wave(const Footprint& footprint);
  void remove_wave(const Footprint& footprint, u32 simd);
  void add_group(const Footprint& footprint) { lds_bytes_ -= footprint.lds_bytes; }
  void remove_group(const Footprint& footprint) { lds_bytes_ += footprint.lds_bytes; }
  void restart_turns() { filled_simd_ = simds_.size() - 1; }

 private:
  struct Free {
    u32 slots;
    u32 vgprs;
    u32 sgprs;
  };

  std::vector<Free> simds_;
  u32 lds_bytes_;
  u32 filled_simd_;
};

}  // namespace lanewise::core
