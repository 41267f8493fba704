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
  Lists(u32 key_count, const Pairs& pairs)
      : Lists(gather(key_count, [&](auto add) {
          for (const auto& [key, item] : pairs) add(key, item);
        })) {}

  // For more pairs than are worth storing: `generate(add)` runs twice, and must call `add(key, item)` alike both times.
  template <class Generate>
  static Lists gather(u32 key_count, Generate generate) {
    Lists lists;
    std::vector<u32>& starts = lists.starts_;
    starts.resize(key_count + 2);
    generate([&](Key key, const Item& /*item*/) { ++starts[key.index + 2]; });
    for (size_t i = 2; i < starts.size(); ++i) starts[i] += starts[i - 1];
    lists.items_.resize(starts.back());
    generate([&](Key key, const Item& item) { lists.items_[starts[key.index + 1]++] = item; });
    return lists;
  }

  std::span<const Item> operator[](Key key) const {
    return {items_.data() + starts_[key.index], items_.data() + starts_[key.index + 1]};
  }

 private:
  std::vector<u32> starts_;
  std::vector<Item> items_;
};

}  // namespace lanewise::codegen::analysis
