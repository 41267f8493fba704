// The unused ranges of an address space.
#pragma once

#include <map>
#include <optional>

#include "isa/types.h"

namespace lanewise::exec {

class Gaps {
 public:
  enum class End : u8 { Low, High };

  std::optional<u64> take(u64 bytes, End end);  // From the first gap that is large enough, seen from that end.
  void add(u64 offset, u64 bytes);

 private:
  std::map<u64, u64> gaps_;  // Offset to bytes.
};

}  // namespace lanewise::exec
