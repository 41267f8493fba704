// One slice of an L2: write-back, allocating on a write without fetching the line. Requests are served in order.
#pragma once

#include <span>
#include <vector>

#include "sim/config/machine.h"
#include "sim/memory/fifo.h"
#include "sim/memory/messages.h"
#include "sim/memory/miss_queue.h"
#include "sim/memory/tag_array.h"
#include "sim/memory/throughput.h"

namespace lanewise::memory {

class L2Channel {
 public:
  L2Channel(const config::Machine& machine, u8 xcd, u8 index);

  void accept(const Request& request) { queue_.push(request); }
  void prefetch();  // What serve() will need first.

  // Serves the requests that can start in [begin, end), and appends their misses and write-backs to `to_memory`.
  void serve(Cycles begin, Cycles end, std::span<Port* const> ports, std::vector<Transfer>& to_memory);

  // Takes memory's answer to each of those transfers, and then answers the requests that waited for them.
  void complete(const Transfer& transfer) { misses_.answer(transfer.slot, transfer.time + transfer.fabric_wait); }
  void answer_waiters(std::span<Port* const> ports);

  Cycles next_event() const { return next_event_; }

  // Sends every dirty line as fast as the fabric allows. Memory's answers need no complete().
  void write_back(LaunchSlot launch, Cycles time, std::vector<Transfer>& to_memory);

  TagArray& tags() { return tags_; }
  TrafficByLaunch& traffic() { return traffic_; }

 private:
  struct Waiter {
    Cycles start;
    u16 port;
    u16 port_slot;
    u16 slot;
    u32 latency;
  };

  u32 latency(const Request& request) const;
  Ticks duration(const Request& request) const;
  LineState& allocate(CacheSet set, const Request& request, Cycles start, std::vector<Transfer>& to_memory);
  u16 send(LaunchSlot launch, Line line, bool write, Cycles time, std::vector<Transfer>& to_memory);

  u8 xcd_;
  u8 index_;
  bool has_dirty_lines_ = false;
  u32 latency_cycles_;
  u32 atomic_cycles_;
  Ticks read_ticks_per_byte_;
  Ticks write_ticks_per_byte_;
  Ticks atomic_ticks_;
  Ticks fabric_line_ticks_;
  Cycles next_event_ = kNever;
  Throughput bank_;
  Throughput fabric_;
  Fifo<Request> queue_;
  TagArray tags_;
  MissQueue misses_;
  std::vector<Waiter> waiters_;
  TrafficByLaunch traffic_;
};

}  // namespace lanewise::memory
