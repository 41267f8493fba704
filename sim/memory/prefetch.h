// A full chip's state is far larger than the host's caches and each part is visited once a quantum, so the model asks
// for what it is about to use in bulk rather than miss on one line at a time. None of this can change a result.
#pragma once

#include <cstddef>
#include <vector>

namespace lanewise::memory {

inline constexpr size_t kHostLineBytes = 64;

template <class T>
void prefetch(const T* first, size_t count = 1) {
  const char* bytes = reinterpret_cast<const char*>(first);
  for (size_t offset = 0; offset < count * sizeof(T); offset += kHostLineBytes) __builtin_prefetch(bytes + offset);
}

template <class T, class Allocator>
void prefetch(const std::vector<T, Allocator>& items) {
  prefetch(items.data(), items.size());
}

}  // namespace lanewise::memory
