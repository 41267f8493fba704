#include "sim/memory/l1_cache.h"

#include <bit>

namespace lanewise::memory {

L1Cache::Shape L1Cache::scalar_shape(const config::Machine& machine) {
  const config::ScalarL1& l1 = machine.scalar_l1;
  return {.size_bytes = l1.size_bytes,
          .line_bytes = l1.line_bytes,
          .ways = l1.ways,
          .replacement = l1.replacement,
          .l2_line_bytes = machine.gpu.line_bytes,
          .hit_cycles = l1.latency_cycles,
          .miss_queue = l1.miss_queue};
}

L1Cache::Shape L1Cache::vector_shape(const config::Machine& machine) {
  const config::VectorL1& l1 = machine.vector_l1;
  return {.size_bytes = l1.size_bytes,
          .line_bytes = machine.gpu.line_bytes,
          .ways = l1.ways,
          .replacement = l1.replacement,
          .l2_line_bytes = machine.gpu.line_bytes,
          .hit_cycles = l1.latency_cycles,
          .miss_cycles = l1.miss_cycles,
          .miss_queue = l1.miss_queue,
          .miss_ticks_per_byte = to_ticks(1 / l1.miss_bytes_per_cycle),
          .allocate_on_write = l1.allocate_on_write};
}

L1Cache::L1Cache(const Shape& shape, Cycles& wake)
    : shape_(shape),
      line_shift_(std::countr_zero(shape.line_bytes)),
      l2_line_shift_(std::countr_zero(shape.l2_line_bytes)),
      tags_(shape.size_bytes / shape.line_bytes, shape.ways, shape.replacement),
      misses_(shape.miss_queue),
      senders_(shape.miss_queue),
      port_{.return_cycles = shape.hit_cycles + shape.miss_cycles, .wake = &wake} {}

Cycles L1Cache::access(u64 address, const LineAccess& access, Cycles time, Cycles end) {
  if (access.operation != Operation::Read || access.bypass) {
    time = next_miss_at(time);
    if (time >= end) return time;
    send(address, access, kNoLine, time);
    const bool writes_line = access.operation == Operation::Write && access.bytes == shape_.line_bytes;
    if (shape_.allocate_on_write && writes_line && !access.bypass) keep_written(line_of(address, line_shift_));
    return time;
  }
  const Line line = line_of(address, line_shift_);
  CacheSet set = tags_.set_of(line);
  if (const LineState* state = set.use(line)) {
    hit(access, line, state->miss_slot, time);
    return time;
  }
  time = next_miss_at(time);
  if (time < end) set.fill(line).state.miss_slot = send(address, access, line, time);
  return time;
}

void L1Cache::keep_written(Line line) {
  CacheSet set = tags_.set_of(line);
  if (!set.use(line)) set.fill(line);
}

void L1Cache::hit(const LineAccess& access, Line line, u16 slot, Cycles time) {
  traffic_[access.launch].count(true, access.bytes);
  const Cycles earliest = time + shape_.hit_cycles;
  const Cycles arrival = misses_.arrival(line, slot);
  if (arrival == kNever) {
    exec::append(waiters_, {access.completion, earliest, slot});
  } else {
    access.completion->line_done(std::max(earliest, arrival));
  }
}

u16 L1Cache::send(u64 address, const LineAccess& access, Line fill, Cycles time) {
  traffic_[access.launch].count(false, access.bytes);
  // Reads bring whole lines; writes and atomics travel in halves.
  const u16 bytes = access.operation == Operation::Read || access.bytes > shape_.line_bytes / 2 ? shape_.line_bytes
                                                                                                : shape_.line_bytes / 2;
  link_.take(time, bytes * shape_.miss_ticks_per_byte);
  const u16 slot = misses_.take(fill);
  senders_[slot] = access.completion;
  exec::append(port_.requests, {.time = time,
                                .line = line_of(address, l2_line_shift_),
                                .port = port_.index,
                                .slot = slot,
                                .bytes = bytes,
                                .atomics = access.atomics,
                                .operation = access.operation,
                                .launch = access.launch});
  return slot;
}

void L1Cache::receive() {
  if (port_.responses.empty()) return;
  // A cache that was busy in the last quantum is likely to be in this one.
  prefetch(port_.responses);
  prefetch(port_.requests.data(), std::min(port_.responses.size(), port_.requests.capacity()));
  tags_.prefetch_first_block();
  misses_.prefetch_next();
  for (const Response& response : port_.responses) {
    misses_.answer(response.slot, response.time);
    prefetch(senders_[response.slot]);
  }
  for (const Response& response : port_.responses) senders_[response.slot]->line_done(response.time);
  port_.responses.clear();
  std::erase_if(waiters_, [&](const Waiter& waiter) {
    const Cycles done = misses_.done(waiter.slot);
    if (done != kNever) waiter.completion->line_done(std::max(done, waiter.earliest));
    return done != kNever;
  });
}

}  // namespace lanewise::memory
