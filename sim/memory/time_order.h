// Merges the messages of many senders into order of time.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "isa/types.h"

namespace lanewise::memory {

template <class Message>
class TimeOrder {
 public:
  // Messages of equal `time` keep their order. This is a radix sort, and a quantum's times fit in one digit.
  void sort(std::vector<Message>& messages) {
    if (std::ranges::is_sorted(messages, {}, &Message::time)) return;
    const auto [first, last] = std::ranges::minmax(messages, {}, &Message::time);
    const u64 span = last.time - first.time;
    for (u32 shift = 0; shift < 64 && span >> shift != 0; shift += kDigitBits) {
      const auto digit = [&](const Message& message) { return (message.time - first.time) >> shift & kLargestDigit; };
      starts_.assign(std::min(span >> shift, kLargestDigit) + 2, 0);
      for (const Message& message : messages) ++starts_[digit(message) + 1];
      std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
      sorted_.resize(messages.size());
      for (const Message& message : messages) sorted_[starts_[digit(message)]++] = message;
      std::swap(messages, sorted_);
    }
  }

 private:
  static constexpr u32 kDigitBits = 16;
  static constexpr u64 kLargestDigit = low_bits(kDigitBits);

  std::vector<u32> starts_;
  std::vector<Message> sorted_;
};

}  // namespace lanewise::memory
