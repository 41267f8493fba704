#include "sim/memory/l2_channel.h"

namespace lanewise::memory {
namespace {

constexpr u32 kLookAhead = 8;

}  // namespace

L2Channel::L2Channel(const config::Machine& machine, u8 xcd, u8 index)
    : xcd_(xcd),
      index_(index),
      latency_cycles_(machine.l2.latency_cycles),
      atomic_cycles_(machine.infinity_cache.latency_cycles),
      read_ticks_per_byte_(to_ticks(1 / machine.l2.read_bytes_per_cycle)),
      write_ticks_per_byte_(to_ticks(1 / machine.l2.write_bytes_per_cycle)),
      atomic_ticks_(to_ticks(1 / machine.l2.atomics_per_cycle)),
      fabric_line_ticks_(to_ticks(machine.gpu.line_bytes / machine.l2.fabric_bytes_per_cycle)),
      tags_(machine.l2.size_bytes / machine.gpu.line_bytes / machine.l2.channels, machine.l2.ways,
            machine.l2.replacement, machine.l2.channels),
      misses_(machine.l2.miss_queue) {}

void L2Channel::prefetch() {
  if (queue_.empty()) return;
  misses_.prefetch_next();
  for (u32 index = 0; index < std::min(kLookAhead, queue_.size()); ++index) tags_.set_of(queue_[index].line).prefetch();
}

void L2Channel::serve(Cycles begin, Cycles end, std::span<Port* const> ports, std::vector<Transfer>& to_memory) {
  for (; !queue_.empty(); queue_.pop()) {
    const Request& request = queue_.front();
    Cycles start = std::max({request.time, begin, bank_.free_at()});
    next_event_ = start;
    if (start >= end) return;

    if (queue_.size() > kLookAhead) tags_.set_of(queue_[kLookAhead].line).prefetch();
    CacheSet set = tags_.set_of(request.line);
    LineState* state = set.use(request.line);
    if (!state) {
      start = std::max(start, misses_.two_free_at());  // For the line and for its victim.
      next_event_ = start == kNever ? end : start;
      if (start >= end) return;
    }
    traffic_[request.launch].count(state != nullptr, request.bytes);
    bank_.take(start, duration(request));
    if (!state) state = &allocate(set, request, start, to_memory);
    if (request.operation != Operation::Read) {
      state->dirty = 1;
      has_dirty_lines_ = true;
    }

    const bool needs_data = request.operation != Operation::Write && !state->arrived;
    const Cycles arrival = needs_data ? misses_.arrival(request.line, state->miss_slot) : 0;
    if (needs_data && arrival <= start) state->arrived = 1;
    if (arrival == kNever) {
      exec::append(waiters_, {start, request.port, request.slot, state->miss_slot, latency(request)});
    } else {
      ports[request.port]->answer(request.slot, std::max(start, arrival) + latency(request));
    }
  }
  next_event_ = kNever;
}

void L2Channel::answer_waiters(std::span<Port* const> ports) {
  for (const Waiter& waiter : waiters_) {
    const Cycles ready = std::max(waiter.start, misses_.done(waiter.slot));
    ports[waiter.port]->answer(waiter.port_slot, ready + waiter.latency);
  }
  waiters_.clear();
}

void L2Channel::write_back(LaunchSlot launch, Cycles time, std::vector<Transfer>& to_memory) {
  if (!has_dirty_lines_) return;
  has_dirty_lines_ = false;
  std::vector<Line> dirty;
  tags_.clean(dirty);
  for (const Line line : dirty) {
    to_memory.push_back(
        {.time = fabric_.take(time, fabric_line_ticks_), .line = line, .write = true, .launch = launch, .xcd = xcd_});
  }
}

// An atomic is answered only when the other dies can see it, which takes a trip across the fabric.
u32 L2Channel::latency(const Request& request) const {
  return latency_cycles_ + request.tlb_cycles + (request.operation == Operation::Atomic ? atomic_cycles_ : 0);
}

Ticks L2Channel::duration(const Request& request) const {
  if (request.operation == Operation::Read) return request.bytes * read_ticks_per_byte_;
  return std::max(request.bytes * write_ticks_per_byte_, request.atomics * atomic_ticks_);
}

LineState& L2Channel::allocate(CacheSet set, const Request& request, Cycles start, std::vector<Transfer>& to_memory) {
  const auto [state, dirty_victim] = set.fill(request.line);
  if (request.operation == Operation::Write) {
    state.arrived = 1;
  } else {
    state.miss_slot = send(request.launch, request.line, false, start, to_memory);
  }
  if (dirty_victim != kNoLine) send(request.launch, dirty_victim, true, start, to_memory);
  return state;
}

u16 L2Channel::send(LaunchSlot launch, Line line, bool write, Cycles time, std::vector<Transfer>& to_memory) {
  const u16 slot = misses_.take(write ? kNoLine : line);
  // The wait for the fabric is added to the answer, so that memory sees this quantum's transfers in order of time.
  const u32 fabric_wait = fabric_.take(time, fabric_line_ticks_) - time;
  exec::append(to_memory, {time, line, write, launch, xcd_, index_, slot, fabric_wait});
  return slot;
}

}  // namespace lanewise::memory
