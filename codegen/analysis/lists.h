// A list of items for each dense id, all in one array.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "isa/types.h"

namespace lanewise::codegen::analysis {

template <class Key, class Item>
class Lists {
 public:
  using Pairs = std::vector<std::pair<Key, Item>>;

  Lists() = default;

  // Each list keeps the order of `pairs`.
  Lists(u32 key_count, const Pairs& pairs) : starts_(key_count + 2), items_(pairs.size()) {
    for (const auto& pair : pairs) ++starts_[pair.first.index + 2];
    for (size_t i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    for (const auto& [key, item] : pairs) items_[starts_[key.index + 1]++] = item;
  }

  std::span<const Item> operator[](Key key) const {
    return {items_.data() + starts_[key.index], items_.data() + starts_[key.index + 1]};
  }

 private:
  std::vector<u32> starts_;
  std::vector<Item> items_;
};

}  // namespace lanewise::codegen::analysis
