// The requests that a cache has in flight. Slots are reused in order, so the oldest request holds up a full queue.
#pragma once

#include <algorithm>

#include "sim/exec/huge_pages.h"
#include "sim/memory/line.h"
#include "sim/memory/prefetch.h"
#include "sim/stats/timing.h"

namespace lanewise::memory {

class MissQueue {
 public:
  explicit MissQueue(u32 slots) : slots_(slots) {}

  // When the next slot is free, or the next two; kNever while that depends on an answer.
  Cycles free_at() const { return slots_[next_].done; }
  Cycles two_free_at() const { return std::max(free_at(), slots_[after(next_)].done); }

  // `fill` is the line that the request brings, or kNoLine.
  u16 take(Line fill) {
    const u16 slot = next_;
    slots_[slot] = {.done = kNever, .fill = fill};
    next_ = after(slot);
    return slot;
  }

  void prefetch_next() const {
    memory::prefetch(&slots_[next_], std::min<size_t>(kPrefetchedSlots, slots_.size() - next_));
  }

  void answer(u16 slot, Cycles time) { slots_[slot].done = time; }
  Cycles done(u16 slot) const { return slots_[slot].done; }

  // When a line that was fetched through `slot` arrives. If the slot has been reused, it has long since.
  Cycles arrival(Line line, u16 slot) const { return slots_[slot].fill == line ? slots_[slot].done : 0; }

 private:
  static constexpr size_t kPrefetchedSlots = 16;

  struct Slot {
    Cycles done = 0;
    Line fill = kNoLine;
  };

  u16 after(u16 slot) const { return slot + 1U == slots_.size() ? 0 : slot + 1; }

  exec::HotVector<Slot> slots_;
  u16 next_ = 0;
};

}  // namespace lanewise::memory
