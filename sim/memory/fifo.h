// A queue that stops allocating once it has reached its working size, which std::deque never does.
#pragma once

#include <cstddef>
#include <vector>

namespace lanewise::memory {

template <class T>
class Fifo {
 public:
  bool empty() const { return items_.empty(); }
  size_t size() const { return items_.size() - head_; }
  T& front() { return items_[head_]; }
  void push(const T& item) { items_.push_back(item); }

  void pop() {
    ++head_;
    if (head_ == items_.size() || (head_ >= kWorthMoving && head_ >= size())) {
      items_.erase(items_.begin(), items_.begin() + head_);
      head_ = 0;
    }
  }

 private:
  static constexpr size_t kWorthMoving = 64;

  std::vector<T> items_;
  size_t head_ = 0;
};

}  // namespace lanewise::memory
