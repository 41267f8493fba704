// A queue that stops allocating once it has reached its working size, which std::deque never does.
#pragma once

#include <algorithm>

#include "isa/types.h"
#include "sim/exec/huge_pages.h"

namespace lanewise::memory {

template <class T>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }
  u32 size() const { return size_; }
  T& front() { return ring_[head_]; }
  const T& operator[](u32 index) const { return ring_[(head_ + index) & (capacity_ - 1)]; }

  void push(const T& item) {
    if (size_ == capacity_) grow();
    ring_[(head_ + size_++) & (capacity_ - 1)] = item;
  }

  // A queue that often runs empty keeps to the start of its ring, which stays in the host's cache.
  void pop() { head_ = --size_ == 0 ? 0 : (head_ + 1) & (capacity_ - 1); }

 private:
  static constexpr u32 kFirstCapacity = 16;

  [[gnu::noinline]] void grow() {
    std::ranges::rotate(ring_, ring_.begin() + head_);
    head_ = 0;
    capacity_ = std::max(kFirstCapacity, 2 * capacity_);
    ring_.resize(capacity_);
  }

  u32 head_ = 0;
  u32 size_ = 0;
  u32 capacity_ = 0;  // A power of two.
  exec::HotVector<T> ring_;
};

}  // namespace lanewise::memory
