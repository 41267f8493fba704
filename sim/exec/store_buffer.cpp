#include "sim/exec/store_buffer.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>

namespace lanewise::exec {
namespace {

template <class T>
void execute_as(const StoreBuffer::Atomic& atomic, u8* target) {
  T old = 0;
  std::memcpy(&old, target, sizeof old);
  const T value = static_cast<T>(atomic.op->memory.combine(old, atomic.data, atomic.compare));
  std::memcpy(target, &value, sizeof value);
  if (atomic.result == nullptr) return;
  atomic.result[0] = static_cast<u32>(old);
  if constexpr (sizeof old == 8) atomic.result[atomic.stride] = old >> 32;
}

}  // namespace

void execute_atomic(const StoreBuffer::Atomic& atomic, u8* target) {
  if (atomic.op->memory.bytes == 8) return execute_as<u64>(atomic, target);
  execute_as<u32>(atomic, target);
}

void StoreBuffer::begin_batch(u64 time, u64 low, u64 high) {
  // The unit's loads have seen its writes in the order of execution, so memory must get them in that order too.
  if (!batches_.empty()) time = std::max(time, batches_.back().time);
  const auto next = static_cast<u32>(writes_.size());
  batches_.push_back({time, low, high, next, next});
  low_ = std::min(low_, low);
  high_ = std::max(high_, high);
}

void StoreBuffer::add_atomic(u64 address, const Atomic& atomic) {
  writes_.push_back({address, static_cast<u32>(atomics_.size()), atomic.op->memory.bytes, true});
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
        Atomic preview = atomics_[write.data];
        preview.result = nullptr;
        execute_atomic(preview, &window[begin - low]);
      } else {
        std::memcpy(&window[begin - low], &data_[write.data + (begin - write.address)], end - begin);
      }
    }
  }
  std::memcpy(to, &window[address - low], bytes);
}

void StoreBuffer::apply(const Batch& batch, DeviceMemory& memory) const {
  for (u32 index = batch.first_write; index < batch.end_write; ++index) {
    const Write& write = writes_[index];
    u8* target = memory.find(write.address, write.bytes);
    if (write.is_atomic) {
      execute_atomic(atomics_[write.data], target);
    } else if (write.bytes == 4) {
      std::memcpy(target, &data_[write.data], 4);  // Scattered dwords are common, and this size needs no call.
    } else {
      std::memcpy(target, &data_[write.data], write.bytes);
    }
  }
}

void StoreBuffer::clear() {
  low_ = ~u64{0};
  high_ = 0;
  batches_.clear();
  writes_.clear();
  atomics_.clear();
  data_used_ = 0;
}

void StoreBuffer::commit(std::span<StoreBuffer* const> units, DeviceMemory& memory) {
  std::vector<std::tuple<u64, u32, u32>> order;  // Time, unit, batch.
  for (u32 unit = 0; unit < units.size(); ++unit) {
    const std::vector<Batch>& batches = units[unit]->batches_;
    for (u32 batch = 0; batch < batches.size(); ++batch) order.emplace_back(batches[batch].time, unit, batch);
  }
  std::ranges::sort(order);
  for (const auto& [time, unit, batch] : order) units[unit]->apply(units[unit]->batches_[batch], memory);
  for (StoreBuffer* unit : units) unit->clear();
}

}  // namespace lanewise::exec
