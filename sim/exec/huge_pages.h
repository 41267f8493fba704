// Host memory for the state of a simulated chip. A quantum visits tens of megabytes of it in small pieces, and with
// ordinary pages most of those visits would miss the host's TLB. Blocks never share a line of the host's cache.
#pragma once

#include <cstddef>
#include <vector>

namespace lanewise::exec {

// These take a lock, so they are for what is allocated seldom and kept.
void* allocate_in_huge_pages(size_t bytes);
void free_in_huge_pages(void* block, size_t bytes);

template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer.
  T* allocate(size_t count) { return static_cast<T*>(allocate_in_huge_pages(count * sizeof(T))); }
  void deallocate(T* block, size_t count) { free_in_huge_pages(static_cast<void*>(block), count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const HugePageAllocator&) const = default;
};

template <class T>
using HotVector = std::vector<T, HugePageAllocator<T>>;

// push_back builds its argument on the stack and reads it back with wider loads, which must wait for every earlier
// store that has missed the host's cache. This writes the fields in place.
template <class T, class Allocator>
[[gnu::always_inline]] inline void append(std::vector<T, Allocator>& items, const T& item) {
  items.emplace_back() = item;
}

// A base for classes whose objects `new` puts there.
struct HotObject {
  static void* operator new(size_t bytes) { return allocate_in_huge_pages(bytes); }
  static void operator delete(void* block, size_t bytes) { free_in_huge_pages(block, bytes); }
};

}  // namespace lanewise::exec
