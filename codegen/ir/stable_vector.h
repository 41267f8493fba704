// A vector whose elements never move. Indexes with a shift and a mask, where std::deque divides.
#pragma once

#include <vector>

#include "isa/types.h"

namespace lanewise::codegen {

template <class T>
class StableVector {
 public:
  T& operator[](u32 index) { return chunks_[index / kChunk][index % kChunk]; }
  const T& operator[](u32 index) const { return chunks_[index / kChunk][index % kChunk]; }
  u32 size() const { return size_; }

  void push_back(T value) {
    if (size_ % kChunk == 0) chunks_.emplace_back(kChunk);
    (*this)[size_++] = std::move(value);
  }

 private:
  static constexpr u32 kChunk = 64;
  std::vector<std::vector<T>> chunks_;
  u32 size_ = 0;
};

}  // namespace lanewise::codegen
