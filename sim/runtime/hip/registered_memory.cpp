#include "sim/runtime/hip/registered_memory.h"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace lanewise::runtime::hip {
namespace {

constexpr u64 kPageBytes = 4096;

// Writes only the bytes that one side has changed, as the program may be working on others.
void merge(u8* host, u8* mirror, u8* agreed, u64 bytes) {
  if (std::memcmp(host, agreed, bytes) == 0 && std::memcmp(mirror, agreed, bytes) == 0) return;
  for (u64 i = 0; i < bytes; ++i) {
    if (mirror[i] != agreed[i]) {
      host[i] = agreed[i] = mirror[i];
    } else {
      mirror[i] = agreed[i] = host[i];
    }
  }
}

}  // namespace

bool RegisteredMemory::add(Address start, u64 bytes, unsigned flags) {
  const auto after = ranges_.lower_bound(start + bytes);
  if (after != ranges_.begin() && std::prev(after)->second.end() > start) return false;
  ranges_[start] = {.start = start, .bytes = bytes, .flags = flags};
  return true;
}

bool RegisteredMemory::remove(Address start) {
  const auto range = ranges_.extract(start);
  if (range && range.mapped().mirror != 0) device_.free(range.mapped().mirror);
  return !range.empty();
}

void RegisteredMemory::clear() {
  while (!ranges_.empty()) remove(ranges_.begin()->first);
}

const RegisteredMemory::Range* RegisteredMemory::range_at(Address address) const {
  const auto after = ranges_.upper_bound(address);
  if (after == ranges_.begin()) return nullptr;
  const Range& range = std::prev(after)->second;
  return address < range.end() ? &range : nullptr;
}

Address RegisteredMemory::device_address(Address address) {
  Range& range = ranges_.at(range_at(address)->start);
  if (range.mirror == 0) {
    // The mirror starts a page wherever the range starts, so that timing does not depend on the host's addresses.
    range.mirror = device_.allocate(range.bytes);
    range.agreed.resize(range.bytes);
  }
  return range.mirror + (address - range.start);
}

void RegisteredMemory::bring_into_step() {
  for (auto& [start, range] : ranges_) {
    if (range.mirror == 0) continue;
    u8* host = reinterpret_cast<u8*>(start);
    u8* mirror = device_.view(range.mirror, range.bytes).data();
    for (u64 done = 0; done < range.bytes; done += kPageBytes) {
      merge(host + done, mirror + done, &range.agreed[done], std::min(kPageBytes, range.bytes - done));
    }
  }
}

}  // namespace lanewise::runtime::hip
