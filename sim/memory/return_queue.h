// The vector L1 answers a compute unit's loads in the order of their issue, whichever waves they come from. So a hit
// behind a miss takes as long as the miss, and a kernel with few misses can be bound by their latency.
#pragma once

#include <algorithm>

#include "sim/memory/fifo.h"
#include "sim/memory/l1_cache.h"

namespace lanewise::memory {

class ReturnQueue {
 public:
  // The load's turn counts as one more missing line, and its data takes `cycles` on the way back.
  void push(Completion& load, u32 cycles) {
    ++load.missing_lines;
    loads_.push({&load, cycles});
  }

  // Completes the loads that miss only their turn.
  void drain() {
    for (; !loads_.empty() && loads_.front().completion->missing_lines == 1; loads_.pop()) {
      const Load& load = loads_.front();
      last_ = std::max(load.completion->time, last_ + load.cycles);
      load.completion->line_done(last_);
    }
  }

 private:
  struct Load {
    Completion* completion;
    u32 cycles;
  };

  Fifo<Load> loads_;
  Cycles last_ = 0;
};

}  // namespace lanewise::memory
