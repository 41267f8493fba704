// vmcnt and lgkmcnt: a wave's memory instructions that no wait has passed yet, oldest first.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/exec/huge_pages.h"
#include "sim/exec/program.h"
#include "sim/memory/l1_cache.h"
#include "sim/stats/timing.h"

namespace lanewise::core {

struct ResidentWave;

struct alignas(64) Outstanding : memory::Completion {
  ResidentWave* wave = nullptr;
  exec::Pc pc = 0;
  stats::Stall cause = stats::Stall::WaitVmem;
  Outstanding* next = nullptr;
};

// The waves of a compute unit share one, so that the few records in use stay in the host's cache.
class OutstandingPool {
 public:
  Outstanding& take() {
    if (!free_) {
      for (Outstanding& record : blocks_.emplace_back(kBlockRecords)) give_back(record);
    }
    Outstanding& taken = *free_;
    free_ = taken.next;
    __builtin_prefetch(free_);
    return taken;
  }

  void give_back(Outstanding& record) {
    record.next = free_;
    free_ = &record;
  }

 private:
  static constexpr size_t kBlockRecords = 32;

  Outstanding* free_ = nullptr;
  std::vector<exec::HotVector<Outstanding>> blocks_;
};

class WaitCounter {
 public:
  explicit WaitCounter(u8 capacity) : capacity_(capacity), limit_(capacity) {}

  void push(Outstanding& record) {
    (count_++ == 0 ? oldest_ : newest_->next) = &record;
    newest_ = &record;
  }

  // A wave is held while the count is above the limit. Between waits the limit is the counter's capacity.
  void wait_for(u8 limit) { limit_ = std::min(limit, capacity_); }
  void end_wait() { limit_ = capacity_; }
  bool holds_wave() const { return count_ > limit_; }

  Outstanding& oldest() const { return *oldest_; }
  void pop() {
    oldest_ = oldest_->next;
    --count_;
  }

 private:
  Outstanding* oldest_ = nullptr;
  Outstanding* newest_ = nullptr;
  u8 count_ = 0;
  u8 capacity_;
  u8 limit_;
};

}  // namespace lanewise::core
