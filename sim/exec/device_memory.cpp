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

// Address space only. The kernel takes `hint` if that range is free.
void* reserve(u64 hint, u64 bytes) {
  void* memory = mmap(reinterpret_cast<void*>(hint), bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    bad_input("cannot reserve {} GiB of address space for device memory: {}; lift `ulimit -v` or use a smaller GPU",
              bytes >> 30, std::strerror(errno));
  }
  madvise(memory, bytes, MADV_DONTDUMP);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

}  // namespace

// The table of slots lies after the memory that it describes.
DeviceMemory::DeviceMemory(u64 capacity_bytes)
    : capacity_bytes_(capacity_bytes), span_bytes_(round_up(capacity_bytes, kHugePageBytes) + kRoomForGuards) {
  if (capacity_bytes > kMaxCapacityBytes) bad_input("device memory is limited to {} GiB", kMaxCapacityBytes >> 30);
  host_ = static_cast<u8*>(reserve(kGlobalBase, reserved_bytes()));
  mapped_end_ = reinterpret_cast<u64*>(host_ + span_bytes_);
  gaps_[kSlotBytes] = span_bytes_ - kSlotBytes;
}

DeviceMemory::~DeviceMemory() { munmap(host_, reserved_bytes()); }

u64 DeviceMemory::reserved_bytes() const { return span_bytes_ + span_bytes_ / kSlotBytes * sizeof(u64); }

u64 DeviceMemory::footprint(u64 bytes) { return round_up(std::max<u64>(bytes, 1), kSlotBytes) + kSlotBytes; }

std::optional<u64> DeviceMemory::try_allocate(u64 bytes) {
  if (bytes > capacity_bytes_ - allocated_bytes_) return std::nullopt;
  const u64 needed = footprint(bytes);
  const auto gap = std::ranges::find_if(gaps_, [&](const auto& entry) { return entry.second >= needed; });
  if (gap == gaps_.end()) return std::nullopt;

  const auto [offset, gap_bytes] = *gap;
  gaps_.erase(gap);
  if (gap_bytes > needed) gaps_[offset + needed] = gap_bytes - needed;
  return map(offset, bytes);
}

u64 DeviceMemory::allocate_aside(u64 bytes) {
  const u64 needed = footprint(bytes);
  const auto gap = std::find_if(gaps_.rbegin(), gaps_.rend(), [&](const auto& entry) { return entry.second > needed; });
  if (gap == gaps_.rend() || bytes > capacity_bytes_ - allocated_bytes_) return allocate(bytes);
  gap->second -= needed;
  return map(gap->first + gap->second, bytes);
}

u64 DeviceMemory::map(u64 offset, u64 bytes) {
  allocations_[offset] = bytes;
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

u64 DeviceMemory::allocate(u64 bytes) {
  if (const auto address = try_allocate(bytes)) return *address;
  bad_input("out of device memory: {} bytes were asked for, and {} of {} are in use", bytes, allocated_bytes_,
            capacity_bytes_);
}

bool DeviceMemory::release(u64 address) {
  const auto allocation = allocations_.find(address - kGlobalBase);
  if (allocation == allocations_.end()) return false;
  const auto [offset, bytes] = *allocation;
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
  add_gap(offset, footprint(bytes));
  return true;
}

void DeviceMemory::set_mapped_end(u64 offset, u64 bytes, u64 end) {
  std::fill_n(mapped_end_ + offset / kSlotBytes, footprint(bytes) / kSlotBytes - 1, end);
}

void DeviceMemory::add_gap(u64 offset, u64 bytes) {
  if (const auto next = gaps_.find(offset + bytes); next != gaps_.end()) {
    bytes += next->second;
    gaps_.erase(next);
  }
  if (auto before = gaps_.lower_bound(offset); before != gaps_.begin()) {
    --before;
    if (before->first + before->second == offset) {
      before->second += bytes;
      return;
    }
  }
  gaps_[offset] = bytes;
}

std::optional<DeviceMemory::Allocation> DeviceMemory::allocation_below(u64 address) const {
  if (!owns(address)) return std::nullopt;
  auto allocation = allocations_.upper_bound(address - kGlobalBase);
  if (allocation == allocations_.begin()) return std::nullopt;
  --allocation;
  return Allocation{kGlobalBase + allocation->first, allocation->second};
}

std::optional<DeviceMemory::Allocation> DeviceMemory::allocation_at(u64 address) const {
  const auto below = allocation_below(address);
  if (below && address - below->address < std::max<u64>(below->bytes, 1)) return below;
  return std::nullopt;
}

std::string DeviceMemory::describe(u64 address) const {
  const auto below = allocation_below(address);
  if (!below) return fmt::format("{:#x}", address);
  return fmt::format("{:#x}, which is {} bytes from the start of the {}-byte buffer at {:#x}", address,
                     address - below->address, below->bytes, below->address);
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
