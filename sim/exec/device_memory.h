// The GPU's address space. Host pages are committed when first touched, and addresses are the same in every run.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "isa/types.h"
#include "sim/exec/gaps.h"

namespace lanewise::exec {

inline constexpr u64 kGlobalBase = 0x2000'0000'0000;
inline constexpr u64 kSharedAperture = u64{1} << 48;  // Flat addresses of LDS and of private memory; 4 GiB each.
inline constexpr u64 kPrivateAperture = u64{2} << 48;
inline constexpr u64 kScratchBase = 0x4000'0000'0000;  // Where private memory appears to lie, for the caches.

class DeviceMemory {
 public:
  struct Allocation {
    u64 address = 0;
    u64 bytes = 0;
  };

  explicit DeviceMemory(u64 capacity_bytes = u64{16} << 30);
  ~DeviceMemory();
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  // Zero-filled, mapped in whole 4 KiB pages and followed by unmapped ones.
  std::optional<u64> try_allocate(u64 bytes);  // Empty if the device is full.
  u64 allocate(u64 bytes);                     // Throws if the device is full.
  // False if no allocation starts there. `history` is for a finding of use after free.
  bool release(u64 address, std::string history = {});
  // From the far end, so that a launch's own pages never stand where a buffer was freed and hide a stale pointer.
  u64 allocate_aside(u64 bytes);

  std::optional<Allocation> allocation_at(u64 address) const;  // The one that contains the address.
  std::string describe(u64 address) const;                     // With the nearest buffer, for messages.
  u64 capacity_bytes() const { return capacity_bytes_; }
  u64 allocated_bytes() const { return allocated_bytes_; }

  // For --check. An allocation's used part is what the program asked for, and at first all of it.
  void set_used_bytes(u64 address, u64 bytes);
  Allocation used_part_at(u64 address) const;  // Empty unless it contains the address.

  // From now on, a freed buffer's addresses stay unused for as long as possible, so that a stale pointer is known as
  // one. The caches must then be given timed addresses, which are those that a run without this would have had.
  void keep_freed_addresses() { timed_gaps_ = gaps_; }
  std::optional<std::string> describe_freed(u64 address) const;
  bool has_moved_buffers() const { return has_moved_buffers_; }
  u64 timed_address(u64 address) const;

  // Whether the address is in the device's part of the address space, mapped or not.
  bool owns(u64 address) const { return address - kGlobalBase < span_bytes_; }
  // Whether a device address is also a valid host pointer, as pinned and managed memory need. It is so for the first
  // DeviceMemory alive in a process.
  bool shares_host_addresses() const { return reinterpret_cast<u64>(host_) == kGlobalBase; }

  // The host's view of [address, address + bytes), or null unless one allocation's pages hold all of it.
  u8* find(u64 address, u64 bytes) const {
    const u64 offset = address - kGlobalBase;
    if (offset >= span_bytes_) return nullptr;
    const u64 end = mapped_end_[offset / kSlotBytes];
    return offset < end && bytes <= end - offset ? host_ + offset : nullptr;
  }

  // Says that all of a range is about to be written, so that the host may back it with huge pages.
  void expect_writes(u64 address, u64 bytes);

  // These throw a fault if the range is not mapped.
  std::span<u8> view(u64 address, u64 bytes) const;
  void read(u64 address, void* to, u64 bytes) const;
  void write(u64 address, const void* from, u64 bytes);

 private:
  static constexpr u64 kPageBytes = 4096;
  static constexpr u64 kSlotBytes = 65536;  // No two allocations share a slot.

  struct Block {
    u64 bytes = 0;
    u64 used_bytes = 0;
    u64 timed_offset = 0;
    bool is_aside = false;
  };

  struct Freed {
    Block block;
    std::string history;
  };

  static u64 footprint(u64 bytes);
  u64 reserved_bytes() const;
  std::optional<u64> try_allocate(u64 bytes, Gaps::End end);
  u64 allocate(u64 bytes, Gaps::End end);
  void set_mapped_end(u64 offset, u64 bytes, u64 end);
  void forget_oldest_freed();

  u64 capacity_bytes_;
  u64 span_bytes_;
  u64 allocated_bytes_ = 0;
  u64 expected_end_ = 0;
  u8* host_ = nullptr;
  u64* mapped_end_ = nullptr;         // Per slot: the offset at which its allocation's pages end, or 0.
  std::map<u64, Block> allocations_;  // By offset.
  Gaps gaps_;

  std::optional<Gaps> timed_gaps_;
  bool has_moved_buffers_ = false;
  std::map<u64, Freed> freed_;
  std::deque<u64> freed_in_order_;
};

}  // namespace lanewise::exec
