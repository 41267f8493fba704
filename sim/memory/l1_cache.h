// A scalar or vector L1. It writes through, and is not coherent with the others.
#pragma once

#include <vector>

#include "sim/config/machine.h"
#include "sim/exec/huge_pages.h"
#include "sim/memory/messages.h"
#include "sim/memory/miss_queue.h"
#include "sim/memory/tag_array.h"
#include "sim/memory/throughput.h"

namespace lanewise::memory {

// When an instruction's access ends, which is known once no line is missing.
struct Completion {
  Cycles time = 0;
  u32 missing_lines = 0;
  std::vector<Completion*>* report_to = nullptr;  // If set, it adds itself there when its time is known.

  void line_done(Cycles at) {
    time = std::max(time, at);
    if (--missing_lines == 0 && report_to) report_to->push_back(this);
  }
};

// What an instruction does to each of its lines.
struct LineAccess {
  Completion* completion = nullptr;
  Operation operation = Operation::Read;
  bool bypass = false;  // A read that must see other compute units' writes.
  u16 bytes = 0;
  u8 atomics = 0;
  LaunchSlot launch = 0;
};

class L1Cache {
 public:
  struct Shape {
    u32 size_bytes = 0;
    u32 line_bytes = 0;
    u32 ways = 0;
    config::Replacement replacement = config::Replacement::Lru;
    u32 l2_line_bytes = 0;
    u32 hit_cycles = 0;
    u32 miss_cycles = 0;  // Beyond a hit and L2's own latency.
    u32 miss_queue = 0;
    Ticks miss_ticks_per_byte = 0;
    bool allocate_on_write = false;
  };
  static Shape scalar_shape(const config::Machine& machine);
  static Shape vector_shape(const config::Machine& machine);

  // Responses lower `wake` to the time by which receive() must be called.
  L1Cache(const Shape& shape, Cycles& wake);

  // Returns when the cache takes the access. If that is not before `end`, nothing has happened and the caller must
  // try again then.
  Cycles access(u64 address, const LineAccess& access, Cycles time, Cycles end);

  void receive();  // Completes the accesses that L2 has answered.
  void invalidate() { tags_.clear(); }

  Port& port() { return port_; }
  TrafficByLaunch& traffic() { return traffic_; }

 private:
  struct Waiter {
    Completion* completion;
    Cycles earliest;
    u16 slot;
  };

  Cycles next_miss_at(Cycles time) const { return std::max({time, link_.free_at(), misses_.free_at()}); }
  void keep_written(Line line);
  void hit(const LineAccess& access, Line line, u16 slot, Cycles time);
  u16 send(u64 address, const LineAccess& access, Line fill, Cycles time);

  Shape shape_;
  u32 line_shift_;
  u32 l2_line_shift_;
  TagArray tags_;
  MissQueue misses_;
  Throughput link_;
  exec::HotVector<Completion*> senders_;  // By slot of the miss queue.
  exec::HotVector<Waiter> waiters_;       // Hits on lines whose time of arrival is not known yet.
  Port port_;
  TrafficByLaunch traffic_;
};

}  // namespace lanewise::memory
