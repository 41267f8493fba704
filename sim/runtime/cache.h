// Keeps what compilers made on disk, in the cache folder. Any number of processes may use it at once.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sim/runtime/digest.h"

namespace lanewise::runtime {

struct Product {
  std::string bytes;
  std::vector<std::filesystem::path> inputs;  // Files that it was made from, and that the key does not cover.
};

// Calls `make` unless an undamaged product is stored under `key` and its inputs still hold what they held.
// A cache that cannot be read or written only costs time.
std::string cached(const Digest& key, const std::function<Product()>& make);

}  // namespace lanewise::runtime
