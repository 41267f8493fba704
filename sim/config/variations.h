// Makes many configurations from one GPU, whose files are read once.
#pragma once

#include <functional>
#include <span>

#include "sim/config/config.h"
#include "sim/config/yaml.h"

namespace lanewise::config {

// Applies entries whose paths are keys, a later one over an earlier, and checks the result.
using Variations = std::function<Config(std::span<const yaml::Node* const> entries)>;

// `gpu` holds a bundled GPU's name or a file's.
Variations variations_of(const yaml::Node& gpu);

}  // namespace lanewise::config
