#include "sim/experiment/sweep/axes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "isa/input_limits.h"
#include "sim/config/names.h"

namespace lanewise::sweep {
namespace {

using yaml::Node;

constexpr auto kWithUnits = config::ByteUnits::Allowed;

// A number has one label however it is written, so that a column of results.csv can be computed with.
std::string label_of(const Node& value) {
  if (value.kind == Node::Kind::List) {
    std::vector<std::string> items;
    for (const Node& item : value.children) items.push_back(item.text());
    return "[" + config::join(items) + "]";
  }
  const auto number = config::parse_number(value.text(), kWithUnits);
  if (!number || !std::isfinite(static_cast<f64>(*number))) return value.scalar;
  return config::is_whole(*number) ? fmt::format("{:.0f}", *number) : fmt::format("{}", static_cast<f64>(*number));
}

bool is_range(const Node& node) { return node.kind == Node::Kind::Map && (node.find("from") || node.find("to")); }

struct Progression {
  u64 first = 0;
  u64 factor = 1;
  u64 increment = 0;
  u64 count = 1;
};

Progression read_range(const Node& range) {
  constexpr u64 kLargest = u64{1} << 62;
  range.allow_keys({"from", "to", "step", "times"});
  const Node* step = range.find("step");
  const Node* times = range.find("times");
  if (step && times) range.fail("give either step or times, not both");
  const u64 first = range.at("from").integer(times ? 1 : 0, kLargest, kWithUnits);
  const u64 last = range.at("to").integer(first, kLargest, kWithUnits);
  if (times) {
    Progression values{.first = first, .factor = times->integer(2, kLargest)};
    for (u64 value = first; value <= last / values.factor; value *= values.factor) ++values.count;
    return values;
  }
  const u64 increment = step ? step->integer(1, kLargest, kWithUnits) : 1;
  const u64 count = (last - first) / increment + 1;
  if (count > limits::kSweepPoints) range.fail("more than {} values", limits::kSweepPoints);
  return {.first = first, .increment = increment, .count = count};
}

u64 count_values(const Node& entry) {
  if (is_range(entry)) return read_range(entry).count;
  if (entry.kind == Node::Kind::Scalar) return 1;
  if (entry.items().empty()) entry.fail("there are no values; give a list such as [1, 2]");
  return entry.children.size();
}

std::vector<Node> read_values(const Node& entry) {
  if (!is_range(entry)) return entry.kind == Node::Kind::Scalar ? std::vector{entry} : entry.children;
  const Progression range = read_range(entry);
  std::vector<Node> values;
  for (u64 value = range.first; values.size() < range.count; value = value * range.factor + range.increment) {
    values.push_back(
        {.kind = Node::Kind::Scalar, .line = entry.line, .file = entry.file, .scalar = std::to_string(value)});
  }
  return values;
}

// The keys of each axis of `sweep` and `zip`, with their values.
std::vector<std::vector<Node>> keys_by_axis(const Node& root) {
  std::vector<std::vector<Node>> axes;
  if (const Node* grid = root.find("sweep")) {
    for (const Node& entry : read_settings(*grid)) axes.push_back({entry});
  }
  if (const Node* zip = root.find("zip")) {
    for (const Node& group : zip->kind == Node::Kind::List ? std::span(zip->children) : std::span(zip, 1)) {
      if (axes.emplace_back(read_settings(group)).empty()) group.fail("there are no keys to zip");
    }
  }
  return axes;
}

u64 zipped_length(std::span<const Node> entries) {
  const u64 length = count_values(entries[0]);
  for (const Node& entry : entries) {
    if (count_values(entry) == length) continue;
    entry.fail("zipped lists must be equally long, but this has {} and {} has {}", count_values(entry), entries[0].key,
               length);
  }
  return length;
}

// Each of `entries` is a key with its values.
Axis zipped_axis(std::span<const Node> entries) {
  Axis axis{.levels = std::vector<Level>(zipped_length(entries))};
  for (const Node& entry : entries) {
    std::vector<Node> values = read_values(entry);
    axis.columns.push_back(entry.key);
    for (size_t i = 0; i < values.size(); ++i) {
      axis.levels[i].settings.push_back(as_setting(std::move(values[i]), entry.key));
      axis.levels[i].labels.push_back(label_of(axis.levels[i].settings.back()));
    }
  }
  std::set<std::vector<std::string>> seen;
  for (const Level& level : axis.levels) {
    if (!seen.insert(level.labels).second) level.settings[0].fail("{} is listed twice", config::join(level.labels));
  }
  return axis;
}

Axis variant_axis(const Node& variants) {
  Axis axis{.columns = {"variant"}, .has_names = true};
  for (const Node& variant : variants.entries()) {
    axis.levels.push_back({.labels = {variant.key}, .settings = read_settings(variant)});
  }
  if (axis.levels.empty()) variants.fail("there are no variants");
  return axis;
}

// One axis would override the other, and its column would then be untrue.
void refuse_shared_keys(std::span<const Axis> axes) {
  std::map<std::string, std::pair<const Axis*, u32>> owners;
  for (const Axis& axis : axes) {
    for (const Level& level : axis.levels) {
      for (const Node& setting : level.settings) {
        const auto [owner, line] = owners.try_emplace(setting.key, &axis, setting.line).first->second;
        if (owner != &axis) setting.fail("this key is already varied on line {}", line);
      }
    }
  }
}

void flatten(const Node& map, const std::string& prefix, std::vector<Node>& settings) {
  for (const Node& entry : map.entries()) {
    const std::string key = prefix + entry.key;
    if (entry.kind == Node::Kind::Map && !is_range(entry)) {
      flatten(entry, key + ".", settings);
    } else if (const auto first = std::ranges::find(settings, key, &Node::key); first != settings.end()) {
      entry.fail("duplicate key; it is already set on line {}", first->line);
    } else {
      settings.push_back(as_setting(entry, key));
    }
  }
}

// The one level of `axis` that has all the `wanted` values of its columns, if any is given.
std::optional<u32> select_level(const Axis& axis, std::span<const Node> wanted) {
  std::vector<u32> levels(axis.levels.size());
  for (u32 level = 0; level < levels.size(); ++level) levels[level] = level;
  const Node* last = nullptr;
  for (const Node& value : wanted) {
    const size_t column = std::ranges::find(axis.columns, value.key) - axis.columns.begin();
    if (column == axis.columns.size()) continue;
    const std::string label = axis.has_names ? value.text() : label_of(value);
    std::vector<std::string> known;
    for (const u32 level : levels) known.push_back(axis.levels[level].labels[column]);
    std::erase_if(levels, [&](u32 level) { return axis.levels[level].labels[column] != label; });
    if (levels.empty()) value.fail("no point has \"{}\"; {}", label, config::suggest(label, known));
    last = &value;
  }
  if (!last) return std::nullopt;
  if (levels.size() > 1) last->fail("several zipped values match; give all of {}", config::join(axis.columns));
  return levels[0];
}

}  // namespace

Node as_setting(Node value, const std::string& key) {
  value.key = key;
  value.path = std::make_shared<std::string>(key);
  return value;
}

std::vector<Node> read_settings(const Node& map, const std::string& prefix) {
  std::vector<Node> settings;
  flatten(map, prefix, settings);
  return settings;
}

std::vector<Axis> read_axes(const Node& root) {
  std::vector<Axis> axes;
  if (const Node* variants = root.find("variants")) axes.push_back(variant_axis(*variants));
  for (const std::vector<Node>& entries : keys_by_axis(root)) axes.push_back(zipped_axis(entries));
  refuse_shared_keys(axes);
  return axes;
}

f64 count_combinations(const Node& root) {
  const Node* variants = root.find("variants");
  f64 count = variants ? static_cast<f64>(std::max<size_t>(variants->entries().size(), 1)) : 1;
  for (const std::vector<Node>& entries : keys_by_axis(root)) count *= static_cast<f64>(zipped_length(entries));
  return count;
}

std::vector<std::string> columns_of(std::span<const Axis> axes) {
  std::vector<std::string> columns;
  for (const Axis& axis : axes) columns.insert(columns.end(), axis.columns.begin(), axis.columns.end());
  return columns;
}

Selection read_selection(const Node& map, std::span<const Axis> axes) {
  const std::vector<Node> wanted = read_settings(map);
  const std::vector<std::string> columns = columns_of(axes);
  if (wanted.empty()) map.fail("give a value for at least one of {}", config::join(columns));
  for (const Node& value : wanted) {
    if (std::ranges::find(columns, value.key) != columns.end()) continue;
    value.fail("the experiment does not vary this; {}", config::suggest(value.key, columns));
  }
  Selection selection;
  for (const Axis& axis : axes) selection.push_back(select_level(axis, wanted));
  return selection;
}

}  // namespace lanewise::sweep
