// Keeps a compute unit's global stores and atomics from the other units until the end of a quantum, so that the order
// in which units are stepped changes nothing. The unit's own loads see them at once.
#pragma once

#include <span>

#include "isa/opcode.h"
#include "sim/exec/device_memory.h"
#include "sim/exec/huge_pages.h"

namespace lanewise::exec {

class StoreBuffer {
 public:
  // An atomic's operands for one lane.
  struct Atomic {
    isa::Opcode op = nullptr;
    u64 data = 0;  // Once applied, the old value.
    u64 compare = 0;
    u32* result = nullptr;  // The lane of the register that takes the old value, if any.
    u32 stride = 0;         // From there to the same lane of the next register.
  };

  bool empty() const { return batches_.empty(); }

  // Writes every buffer to memory in order of time, then of position in `units`, and empties it. Atomics execute now
  // and write their results to their waves' registers: until then such a wave must not pass a wait for the atomic, and
  // its WorkGroup must not be restarted. Empty buffers may be left out.
  static void commit(std::span<StoreBuffer* const> units, DeviceMemory& memory);

  // One of `count` shares of the address space.
  struct Part {
    u32 index = 0;
    u32 count = 1;
  };
  // A commit in two halves, for several host threads. First every part is applied, in any order or all at once. Then
  // each buffer is settled, which gives the atomics' results to the registers and empties it.
  static void apply(std::span<StoreBuffer* const> units, DeviceMemory& memory, Part part);
  void settle() {
    if (!empty()) return_results_and_clear();
  }

  // Empties the buffer and leaves memory alone. If no write would have changed it, returns true and gives the atomics'
  // results to the registers.
  bool settle_if_idle(const DeviceMemory& memory);

  // The rest is for the executor. A batch is one instruction's writes, all mapped and within [low, high).
  void begin_batch(u64 time, u64 low, u64 high);
  // Returns the place for the data, which is valid until the next call.
  u8* add_store(u64 address, u32 bytes) {
    Batch& batch = batches_.back();
    if (batch.end_write != batch.first_write && writes_.back().address + writes_.back().bytes == address) {
      writes_.back().bytes += bytes;
    } else {
      append(writes_, {address, data_used_, static_cast<u16>(bytes), false});
      ++batch.end_write;
    }
    data_used_ += bytes;
    if (data_used_ > data_.size()) data_.resize(2 * size_t{data_used_});
    return data_.data() + data_used_ - bytes;
  }
  void add_atomic(u64 address, const Atomic& atomic);

  bool overlaps(u64 low, u64 high) const { return low < high_ && low_ < high && any_batch_overlaps(low, high); }
  void read(const DeviceMemory& memory, u64 address, u8* to, u32 bytes) const;  // At most 64 bytes.

 private:
  struct Batch {
    u64 time;
    u64 low;
    u64 high;
    u32 first_write;
    u32 end_write;
  };
  struct Write {
    u64 address;
    u32 data;  // Index in data_, or in atomics_.
    u16 bytes;
    bool is_atomic;
  };

  bool any_batch_overlaps(u64 low, u64 high) const;
  void prefetch(const Batch& batch, const DeviceMemory& memory) const;
  void apply(const Batch& batch, DeviceMemory& memory, Part part);
  void apply(const Write& write, u8* target, u32 skipped, u32 bytes);
  void return_results_and_clear();

  u64 low_ = ~u64{0};
  u64 high_ = 0;
  HotVector<Batch> batches_;
  HotVector<Write> writes_;
  HotVector<Atomic> atomics_;
  HotVector<u8> data_;
  u32 data_used_ = 0;
};

// Applies an atomic to the 4 or 8 bytes at `target`, and gives its result register the old value.
void execute_atomic(const StoreBuffer::Atomic& atomic, u8* target);

}  // namespace lanewise::exec
