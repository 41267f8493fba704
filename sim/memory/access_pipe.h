// A compute unit's queue of memory instructions in front of an L1. Their lines go through in order, so one that
// finds the miss queue full holds up the rest.
#pragma once

#include <span>

#include "sim/exec/huge_pages.h"
#include "sim/memory/fifo.h"
#include "sim/memory/l1_cache.h"

namespace lanewise::memory {

class AccessPipe {
 public:
  AccessPipe(L1Cache& cache, u32 depth) : cache_(cache), left_at_(depth) {}

  // When there is room for another instruction; kNever if that is not known before the next quantum.
  Cycles room_at() const { return instructions_.size() < left_at_.size() ? left_at_[next_in_] : kNever; }

  // The instruction has at least one line, and holds the pipe for `cycles` or a cycle a line, whichever is more.
  void push(const LineAccess& access, std::span<const u64> lines, Cycles time, u32 cycles);

  // Passes on every line that is due in [begin, end).
  void advance(Cycles begin, Cycles end);
  Cycles next_event() const { return next_event_; }

 private:
  struct Instruction {
    LineAccess access;
    Cycles time;
    Ticks line_ticks;
    u32 lines_left;
  };

  u32 after(u32 place) const { return place + 1 == left_at_.size() ? 0 : place + 1; }

  L1Cache& cache_;
  Fifo<Instruction> instructions_;
  Fifo<u64> lines_;
  Throughput pipe_;
  Cycles next_event_ = kNever;

  // Lines are passed on ahead of the issue logic's time, so it needs to know when each place in the queue was left.
  exec::HotVector<Cycles> left_at_;
  u32 next_in_ = 0;
  u32 next_out_ = 0;
};

}  // namespace lanewise::memory
