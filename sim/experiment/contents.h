// What a buffer starts with or should end with. Elements are made on demand, so a large buffer needs no host copy.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sim/config/yaml.h"
#include "sim/experiment/element_type.h"

namespace lanewise::experiment {

struct Contents {
  const ElementType* type = nullptr;
  u64 count = 0;
  std::function<u64(u64 index)> bits_at;  // Empty if the description gives no values.
  std::filesystem::path file;             // Where they come from, if that is a file.

  u64 bytes() const { return count * type->bytes; }

  // Fills `out` with the elements from `first` on.
  void generate(u64 first, std::span<u8> out) const;
};

// Reads whichever of fill, values, file, iota and random `node` has. A null `type` or a zero `count` is taken from
// the values where they tell.
Contents read_contents(const yaml::Node& node, const ElementType* type, u64 count);

// `others`, and the keys that read_contents reads.
std::vector<std::string> with_contents_keys(std::vector<std::string> others);

}  // namespace lanewise::experiment
