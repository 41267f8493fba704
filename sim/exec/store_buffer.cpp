#include "sim/exec/store_buffer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>

namespace lanewise::exec {
namespace {

constexpr size_t kLookAhead = 4;
constexpr u32 kHostLineBytes = 64;

// Parts own whole pages, so none splits an atomic or a line of the host's cache.
constexpr u64 kPageBytes = 4096;

bool owns(StoreBuffer::Part part, u64 address) {
  const u32 scattered = static_cast<u32>(address / kPageBytes) * 0x9E37'79B1;
  return u64{scattered} * part.count >> 32 == part.index;
}

bool is_in_one_page(u64 low, u64 high) { return low / kPageBytes == (high - 1) / kPageBytes; }

template <class T>
u64 combine_as(const StoreBuffer::Atomic& atomic, u8* target) {
  T old = 0;
  std::memcpy(&old, target, sizeof old);
  const T value = static_cast<T>(atomic.op->memory.combine(old, atomic.data, atomic.compare));
  std::memcpy(target, &value, sizeof value);
  return old;
}

u64 combine(const StoreBuffer::Atomic& atomic, u8* target) {
  return atomic.op->memory.bytes == 8 ? combine_as<u64>(atomic, target) : combine_as<u32>(atomic, target);
}

void return_result(const StoreBuffer::Atomic& atomic, u64 old) {
  if (atomic.result == nullptr) return;
  atomic.result[0] = static_cast<u32>(old);
  if (atomic.op->memory.bytes == 8) atomic.result[atomic.stride] = old >> 32;
}

}  // namespace

void execute_atomic(const StoreBuffer::Atomic& atomic, u8* target) { return_result(atomic, combine(atomic, target)); }

void StoreBuffer::begin_batch(u64 time, u64 low, u64 high) {
  // The unit's loads have seen its writes in the order of execution, so memory must get them in that order too.
  if (!batches_.empty()) time = std::max(time, batches_.back().time);
  const auto next = static_cast<u32>(writes_.size());
  append(batches_, {time, low, high, next, next});
  low_ = std::min(low_, low);
  high_ = std::max(high_, high);
}

void StoreBuffer::add_atomic(u64 address, const Atomic& atomic) {
  append(writes_, {address, static_cast<u32>(atomics_.size()), atomic.op->memory.bytes, true});
  atomics_.push_back(atomic);
  ++batches_.back().end_write;
}

bool StoreBuffer::any_batch_overlaps(u64 low, u64 high) const {
  return std::ranges::any_of(batches_, [&](const Batch& batch) { return low < batch.high && batch.low < high; });
}

// Replays the writes on a copy of the memory around the address, wide enough to hold whole atomics.
void StoreBuffer::read(const DeviceMemory& memory, u64 address, u8* to, u32 bytes) const {
  const u64 low = address / 8 * 8;
  const u64 high = round_up(address + bytes, 8);
  std::array<u8, 80> window;
  std::memcpy(window.data(), memory.find(low, high - low), high - low);
  for (const Batch& batch : batches_) {
    if (high <= batch.low || batch.high <= low) continue;
    for (const Write& write : std::span(writes_).subspan(batch.first_write, batch.end_write - batch.first_write)) {
      const u64 begin = std::max(low, write.address);
      const u64 end = std::min(high, write.address + write.bytes);
      if (begin >= end) continue;
      if (write.is_atomic) {
        combine(atomics_[write.data], &window[begin - low]);
      } else {
        std::memcpy(&window[begin - low], &data_[write.data + (begin - write.address)], end - begin);
      }
    }
  }
  std::memcpy(to, &window[address - low], bytes);
}

void StoreBuffer::apply(const Write& write, u8* target, u32 skipped, u32 bytes) {
  if (write.is_atomic) {
    Atomic& atomic = atomics_[write.data];
    atomic.data = combine(atomic, target);
  } else if (bytes == 4) {
    std::memcpy(target + skipped, &data_[write.data + skipped], 4);  // Scattered dwords are common, and need no call.
  } else {
    std::memcpy(target + skipped, &data_[write.data + skipped], bytes);
  }
}

void StoreBuffer::prefetch(const Batch& batch, const DeviceMemory& memory) const {
  if (batch.first_write == batch.end_write) return;
  const Write& write = writes_[batch.first_write];
  const u8* target = memory.find(write.address, write.bytes);
  for (u32 offset = 0; offset < write.bytes; offset += kHostLineBytes) {
    __builtin_prefetch(target + offset);
    if (!write.is_atomic) __builtin_prefetch(&data_[write.data + offset]);
  }
}

// No write is longer than a page.
void StoreBuffer::apply(const Batch& batch, DeviceMemory& memory, Part part) {
  for (const Write& write : std::span(writes_).subspan(batch.first_write, batch.end_write - batch.first_write)) {
    const u32 in_first_page = std::min<u64>(write.bytes, kPageBytes - write.address % kPageBytes);
    const u32 begin = owns(part, write.address) ? 0 : in_first_page;
    const u32 end = owns(part, write.address + write.bytes - 1) ? write.bytes : in_first_page;
    if (begin < end) apply(write, memory.find(write.address, write.bytes), begin, end - begin);
  }
}

void StoreBuffer::return_results_and_clear() {
  for (const Atomic& atomic : atomics_) return_result(atomic, atomic.data);
  low_ = ~u64{0};
  high_ = 0;
  batches_.clear();
  writes_.clear();
  atomics_.clear();
  data_used_ = 0;
}

void StoreBuffer::apply(std::span<StoreBuffer* const> units, DeviceMemory& memory, Part part) {
  std::vector<std::tuple<u64, u32, u32>> order;  // Time, unit, batch.
  for (u32 unit = 0; unit < units.size(); ++unit) {
    const HotVector<Batch>& batches = units[unit]->batches_;
    for (u32 index = 0; index < batches.size(); ++index) {
      const Batch& batch = batches[index];
      if (!is_in_one_page(batch.low, batch.high) || owns(part, batch.low)) order.emplace_back(batch.time, unit, index);
    }
  }
  std::ranges::sort(order);
  for (size_t position = 0; position < order.size(); ++position) {
    if (position + kLookAhead < order.size()) {
      const auto& [time, unit, batch] = order[position + kLookAhead];
      units[unit]->prefetch(units[unit]->batches_[batch], memory);
    }
    const auto& [time, unit, batch] = order[position];
    units[unit]->apply(units[unit]->batches_[batch], memory, part);
  }
}

bool StoreBuffer::settle_if_idle(const DeviceMemory& memory) {
  const bool is_idle = std::ranges::all_of(writes_, [&](const Write& write) {
    const u8* held = memory.find(write.address, write.bytes);
    if (!write.is_atomic) return std::memcmp(held, &data_[write.data], write.bytes) == 0;
    std::array<u8, 8> copy = {};
    std::memcpy(copy.data(), held, write.bytes);
    apply(write, copy.data(), 0, write.bytes);
    return std::memcmp(held, copy.data(), write.bytes) == 0;
  });
  settle();
  return is_idle;
}

void StoreBuffer::commit(std::span<StoreBuffer* const> units, DeviceMemory& memory) {
  apply(units, memory, Part());
  for (StoreBuffer* unit : units) unit->settle();
}

}  // namespace lanewise::exec
