#include "sim/exec/gaps.h"

#include <algorithm>

namespace lanewise::exec {

std::optional<u64> Gaps::take(u64 bytes, End end) {
  if (end == End::High) {
    const auto gap = std::find_if(gaps_.rbegin(), gaps_.rend(), [&](const auto& each) { return each.second > bytes; });
    if (gap != gaps_.rend()) {
      gap->second -= bytes;
      return gap->first + gap->second;
    }
  }
  const auto gap = std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= bytes; });
  if (gap == gaps_.end()) return std::nullopt;
  const auto [offset, gap_bytes] = *gap;
  gaps_.erase(gap);
  if (gap_bytes > bytes) gaps_[offset + bytes] = gap_bytes - bytes;
  return offset;
}

void Gaps::add(u64 offset, u64 bytes) {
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

}  // namespace lanewise::exec
