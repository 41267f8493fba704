// The code that a cluster holds. A miss is taken to hit in L2, and nothing is fetched ahead.
#pragma once

#include <bit>

#include "sim/config/machine.h"
#include "sim/memory/warm_set.h"

namespace lanewise::memory {

class InstructionCache {
 public:
  explicit InstructionCache(const config::Machine& machine)
      : line_shift_(std::countr_zero(machine.gpu.line_bytes)),
        miss_cycles_(machine.l2.latency_cycles),
        lines_(machine.instruction_cache.size_bytes >> line_shift_, machine.instruction_cache.ways) {}

  // What it costs a wave to go from the instruction at one address to that at another.
  u32 fetch(u64 from, u64 to) {
    const Line line = line_of(to, line_shift_);
    return line != line_of(from, line_shift_) && lines_.misses(line) ? miss_cycles_ : 0;
  }

 private:
  u32 line_shift_;
  u32 miss_cycles_;
  WarmSet lines_;
};

}  // namespace lanewise::memory
