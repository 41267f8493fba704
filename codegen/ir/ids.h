// Dense typed ids, and side tables indexed by them.
#pragma once

#include <compare>
#include <vector>

#include "isa/types.h"

namespace lanewise::codegen {

// A default-constructed id names nothing and is false.
template <class Tag>
struct Id {
  static constexpr u32 kNone = ~u32{0};
  u32 index = kNone;

  constexpr explicit operator bool() const { return index != kNone; }
  constexpr auto operator<=>(const Id&) const = default;
};

// Keeps flags as bytes, so that elements have addresses.
template <class Key, class T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(size_t size, const T& initial = T()) : items_(size, Item{initial}) {}

  T& operator[](Key key) { return items_[key.index].value; }
  const T& operator[](Key key) const { return items_[key.index].value; }
  u32 size() const { return items_.size(); }
  bool has(Key key) const { return key.index < items_.size(); }
  void resize(size_t size, const T& initial = T()) { items_.resize(size, Item{initial}); }

  Key push_back(T value) {
    items_.push_back({std::move(value)});
    return Key{size() - 1};
  }

  // Grows the table to hold `key`.
  T& grow(Key key) {
    if (!has(key)) items_.resize(key.index + 1);
    return (*this)[key];
  }

 private:
  struct Item {
    T value = T();
  };
  std::vector<Item> items_;
};

// The ids 0..count-1, for a range-based for.
template <class Key>
class IdRange {
 public:
  struct Iterator {
    u32 index;
    Key operator*() const { return Key{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(u32 count) : count_(count) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  u32 count_;
};

}  // namespace lanewise::codegen
