// Reads the parts of an experiment file that make its axes, or choose levels on them.
#pragma once

#include <span>
#include <vector>

#include "sim/experiment/sweep/experiment.h"

namespace lanewise::sweep {

// `value` as the setting of `key`.
yaml::Node as_setting(yaml::Node value, const std::string& key);

// The entries of a map, with nested maps flattened to dotted keys.
std::vector<yaml::Node> read_settings(const yaml::Node& map, const std::string& prefix = "");

// Those of `variants`, `sweep` and `zip`, in that order.
std::vector<Axis> read_axes(const yaml::Node& root);

// The product of their lengths, without expanding any range.
f64 count_combinations(const yaml::Node& root);

std::vector<std::string> columns_of(std::span<const Axis> axes);

// `map` gives values of columns.
Selection read_selection(const yaml::Node& map, std::span<const Axis> axes);

}  // namespace lanewise::sweep
