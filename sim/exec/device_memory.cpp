#include "sim/exec/device_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "isa/error.h"

namespace lanewise::exec {
namespace {

constexpr u64 kHugePageBytes = u64{2} << 20;
// Huge pages are quicker, but commit far more than a sparse kernel touches. So much may be wasted that way.
constexpr u64 kHugeOnTrustBytes = u64{128} << 20;
constexpr u64 kRoomForGuards = u64{32} << 30;
constexpr u64 kMaxCapacityBytes = u64{8} << 40;
constexpr size_t kMostFreedBuffers = 16384;

// Address space only. The kernel takes `hint` if that range is free.
void* reserve(u64 hint, u64 bytes) {
  void* memory = mmap(reinterpret_cast<void*>(hint), bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    bad_input(
        "cannot reserve {} GiB of address space for device memory: {}; lift `ulimit -v` and `ulimit -d`, or use a "
        "smaller GPU",
        bytes >> 30, std::strerror(errno));
  }
  madvise(memory, bytes, MADV_DONTDUMP);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

// The entry at or before an offset, or null.
template <class Map>
const typename Map::value_type* entry_below(const Map& map, u64 offset) {
  const auto after = map.upper_bound(offset);
  return after == map.begin() ? nullptr : &*std::prev(after);
}

std::string describe_in(u64 address, u64 start, u64 bytes) {
  return fmt::format("{:#x}, which is {} bytes {} the start of the {}-byte buffer at {:#x}", address,
                     address < start ? start - address : address - start, address < start ? "before" : "from", bytes,
                     start);
}

}  // namespace

// The table of slots lies after the memory that it describes.
DeviceMemory::DeviceMemory(u64 capacity_bytes)
    : capacity_bytes_(capacity_bytes), span_bytes_(round_up(capacity_bytes, kHugePageBytes) + kRoomForGuards) {
  if (capacity_bytes > kMaxCapacityBytes) bad_input("device memory is limited to {} GiB", kMaxCapacityBytes >> 30);
  host_ = static_cast<u8*>(reserve(kGlobalBase, reserved_bytes()));
  mapped_end_ = reinterpret_cast<u64*>(host_ + span_bytes_);
  gaps_.add(kSlotBytes, span_bytes_ - kSlotBytes);
}

DeviceMemory::~DeviceMemory() { munmap(host_, reserved_bytes()); }

u64 DeviceMemory::reserved_bytes() const { return span_bytes_ + span_bytes_ / kSlotBytes * sizeof(u64); }

u64 DeviceMemory::footprint(u64 bytes) { return round_up(std::max<u64>(bytes, 1), kSlotBytes) + kSlotBytes; }

std::optional<u64> DeviceMemory::try_allocate(u64 bytes) { return try_allocate(bytes, Gaps::End::Low); }
u64 DeviceMemory::allocate(u64 bytes) { return allocate(bytes, Gaps::End::Low); }
u64 DeviceMemory::allocate_aside(u64 bytes) { return allocate(bytes, Gaps::End::High); }

std::optional<u64> DeviceMemory::try_allocate(u64 bytes, Gaps::End end) {
  if (bytes > capacity_bytes_ - allocated_bytes_) return std::nullopt;
  std::optional<u64> place = gaps_.take(footprint(bytes), end);
  while (!place && !freed_.empty()) {
    forget_oldest_freed();
    place = gaps_.take(footprint(bytes), end);
  }
  if (!place) return std::nullopt;
  const u64 offset = *place;
  const std::optional<u64> timed_offset = timed_gaps_ ? timed_gaps_->take(footprint(bytes), end) : offset;
  if (!timed_offset) {
    gaps_.add(offset, footprint(bytes));
    return std::nullopt;
  }
  has_moved_buffers_ |= timed_offset != offset;
  allocations_[offset] = {bytes, bytes, *timed_offset, end == Gaps::End::High};
  allocated_bytes_ += bytes;
  const u64 mapped_bytes = round_up(std::max<u64>(bytes, 1), kPageBytes);
  set_mapped_end(offset, bytes, offset + mapped_bytes);
  if (bytes >= 2 * kHugePageBytes && allocated_bytes_ <= kHugeOnTrustBytes) expect_writes(kGlobalBase + offset, bytes);
  return kGlobalBase + offset;
}

// It takes the pages of which at least half is written, and the next one if a copy is coming in pieces.
void DeviceMemory::expect_writes(u64 address, u64 bytes) {
  if (bytes < kHugePageBytes / 2 || find(address, bytes) == nullptr) return;
  const u64 offset = address - kGlobalBase;
  const bool goes_on = std::exchange(expected_end_, offset + bytes) == offset;
  const u64 begin = (offset + kHugePageBytes / 2) / kHugePageBytes * kHugePageBytes;
  const u64 end =
      (offset + bytes + (goes_on ? kHugePageBytes - 1 : kHugePageBytes / 2)) / kHugePageBytes * kHugePageBytes;
  if (begin < end) madvise(host_ + begin, end - begin, MADV_HUGEPAGE);
}

u64 DeviceMemory::allocate(u64 bytes, Gaps::End end) {
  if (const auto address = try_allocate(bytes, end)) return *address;
  bad_input("out of device memory: {} bytes were asked for, and {} of {} are in use", bytes, allocated_bytes_,
            capacity_bytes_);
}

bool DeviceMemory::release(u64 address, std::string history) {
  const auto allocation = allocations_.find(address - kGlobalBase);
  if (allocation == allocations_.end()) return false;
  const auto [offset, block] = *allocation;
  const u64 bytes = block.bytes;
  allocations_.erase(allocation);
  allocated_bytes_ -= bytes;
  set_mapped_end(offset, bytes, 0);
  // Every launch releases a page or so, which is cheaper to clear than to fault in again.
  if (bytes <= kPageBytes) {
    std::memset(host_ + offset, 0, kPageBytes);
  } else {
    madvise(host_ + offset, footprint(bytes), MADV_DONTNEED);
    if (bytes >= kHugePageBytes / 2) madvise(host_ + offset, footprint(bytes), MADV_NOHUGEPAGE);
  }
  if (timed_gaps_) timed_gaps_->add(block.timed_offset, footprint(bytes));
  if (!timed_gaps_ || block.is_aside) {
    gaps_.add(offset, footprint(bytes));
    return true;
  }
  freed_[offset] = {block, std::move(history)};
  freed_in_order_.push_back(offset);
  if (freed_.size() > kMostFreedBuffers) forget_oldest_freed();
  return true;
}

void DeviceMemory::forget_oldest_freed() {
  const auto oldest = freed_.extract(freed_in_order_.front());
  freed_in_order_.pop_front();
  gaps_.add(oldest.key(), footprint(oldest.mapped().block.bytes));
}

void DeviceMemory::set_mapped_end(u64 offset, u64 bytes, u64 end) {
  std::fill_n(mapped_end_ + offset / kSlotBytes, footprint(bytes) / kSlotBytes - 1, end);
}

std::optional<DeviceMemory::Allocation> DeviceMemory::allocation_at(u64 address) const {
  const auto* below = entry_below(allocations_, address - kGlobalBase);
  if (below == nullptr || address - kGlobalBase - below->first >= std::max<u64>(below->second.bytes, 1))
    return std::nullopt;
  return Allocation{kGlobalBase + below->first, below->second.bytes};
}

void DeviceMemory::set_used_bytes(u64 address, u64 bytes) { allocations_.at(address - kGlobalBase).used_bytes = bytes; }

DeviceMemory::Allocation DeviceMemory::used_part_at(u64 address) const {
  const auto* below = entry_below(allocations_, address - kGlobalBase);
  if (below == nullptr || address - kGlobalBase - below->first >= below->second.used_bytes) return {};
  return {kGlobalBase + below->first, below->second.used_bytes};
}

u64 DeviceMemory::timed_address(u64 address) const {
  const auto* below = has_moved_buffers_ && owns(address) ? entry_below(allocations_, address - kGlobalBase) : nullptr;
  return below == nullptr ? address : address - below->first + below->second.timed_offset;
}

std::string DeviceMemory::describe(u64 address) const {
  if (!owns(address)) return fmt::format("{:#x}", address);
  const u64 offset = address - kGlobalBase;
  // An unmapped slot lies between any two buffers.
  const auto* near = entry_below(allocations_, offset + kSlotBytes / 2);
  if (near == nullptr) return fmt::format("{:#x}", address);
  return describe_in(address, kGlobalBase + near->first, near->second.used_bytes);
}

std::optional<std::string> DeviceMemory::describe_freed(u64 address) const {
  const auto* below = entry_below(freed_, address - kGlobalBase);
  if (below == nullptr || address - kGlobalBase - below->first >= below->second.block.bytes) return std::nullopt;
  const std::string& history = below->second.history;
  return fmt::format("{} that was freed{}{}",
                     describe_in(address, kGlobalBase + below->first, below->second.block.used_bytes),
                     history.empty() ? "" : ": ", history);
}

std::span<u8> DeviceMemory::view(u64 address, u64 bytes) const {
  if (bytes == 0) return {};
  u8* host = find(address, bytes);
  if (host == nullptr) fault("access to unmapped device memory: {} bytes at {}", bytes, describe(address));
  return {host, bytes};
}

void DeviceMemory::read(u64 address, void* to, u64 bytes) const {
  if (bytes != 0) std::memmove(to, view(address, bytes).data(), bytes);
}

void DeviceMemory::write(u64 address, const void* from, u64 bytes) {
  if (bytes != 0) std::memmove(view(address, bytes).data(), from, bytes);
}

}  // namespace lanewise::exec
