// The translations that one XCD keeps. A miss delays its own access and holds up no other.
#pragma once

#include <bit>

#include "sim/config/machine.h"
#include "sim/memory/warm_set.h"

namespace lanewise::memory {

class Tlb {
 public:
  explicit Tlb(const config::Machine& machine)
      : page_shift_(std::countr_zero(machine.tlb.page_bytes / machine.gpu.line_bytes)),
        miss_cycles_(machine.tlb.entries == 0 ? 0 : machine.tlb.miss_cycles),
        pages_(machine.tlb.entries, kWays) {}

  u16 translate(Line line) { return miss_cycles_ > 0 && pages_.misses(line >> page_shift_) ? miss_cycles_ : 0; }

 private:
  static constexpr u32 kWays = 16;

  u32 page_shift_;
  u16 miss_cycles_;
  WarmSet pages_;
};

}  // namespace lanewise::memory
