// Applies files, the files that they extend, and --set to a configuration.
#include <algorithm>
#include <map>

#include "isa/input_limits.h"
#include "sim/config/bundled.h"
#include "sim/config/config.h"
#include "sim/config/names.h"
#include "sim/config/variations.h"
#include "sim/config/yaml.h"

namespace lanewise::config {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtends = "extends";

std::string read_item(const Key& key, const yaml::Node& item) {
  return key.choices.empty() ? item.text() : key.choices[item.choice(key.choices)];
}

std::vector<std::string> read_list(const Key& key, const yaml::Node& node) {
  std::vector<std::string> items;
  if (node.kind != yaml::Node::Kind::Scalar) {
    for (const yaml::Node& item : node.items()) items.push_back(read_item(key, item));
    return items;
  }
  yaml::Node item = node;
  for (const std::string& text : split_list(node.scalar)) {
    item.scalar = text;
    items.push_back(read_item(key, item));
  }
  return items;
}

double read_real(const Key& key, const yaml::Node& node) {
  const auto value = static_cast<double>(node.number());
  if (value >= key.range.min && value <= key.range.max) return value;
  node.fail("expected a number from {} to {}, found \"{}\"", key.range.min, key.range.max, node.scalar);
}

Value read_value(const Key& key, const yaml::Node& node) {
  switch (key.type) {
    case Key::Type::Flag: return node.flag();
    case Key::Type::Integer: return node.integer(key.range.min, key.range.max, ByteUnits{key.unit == "bytes"});
    case Key::Type::Real: return read_real(key, node);
    case Key::Type::Text: return node.kind == yaml::Node::Kind::Null ? std::string() : node.text();
    case Key::Type::Choice: return key.choices[node.choice(key.choices)];
    case Key::Type::List: return read_list(key, node);
  }
  internal_error("{} has no type", key.name);
}

// A bundled GPU's name wins over a file of that name, which "./name" selects. `where` starts a message.
fs::path find_gpu(const std::string& name, const fs::path& as_file, const std::string& where) {
  if (fs::path bundled = bundled_file("configs", name); !bundled.empty()) return bundled;
  std::error_code missing;
  if (fs::exists(as_file, missing)) return as_file;
  if (has_yaml_extension(name) || name.find('/') != std::string::npos) {
    bad_input("{}: no file {}", where, as_file.string());
  }
  bad_input("{}: no GPU or file \"{}\"; {}", where, name, suggest(name, bundled_names("configs")));
}

class Loader {
 public:
  void apply_file(const fs::path& file) {
    const yaml::Node root = yaml::read_file(file);
    chain_.push_back(file);
    apply_document(root, file.stem());
    chain_.pop_back();
  }

  void apply_document(const yaml::Node& root, const std::string& name) {
    if (root.entries().empty()) root.fail("the file is empty; start with \"extends: {}\"", kDefaultGpu);
    if (const yaml::Node* parent = root.find(kExtends)) apply_parent(*parent);
    config_.name = name;
    config_.description.clear();
    lines_in_file_.clear();
    for (const yaml::Node& entry : root.entries()) {
      if (entry.key != kExtends) apply_entry(entry);
    }
  }

  void apply_setting(const yaml::Node& setting) {
    lines_in_file_.clear();
    apply_entry(setting);
  }

  void restart_from(const Config& config) {
    config_ = config;
    history_.clear();
  }

  Config finish() const {
    const std::vector<Conflict> conflicts = machine_conflicts(config_.machine);
    if (!conflicts.empty()) bad_input("{}: {}", last_set(conflicts[0].keys), conflicts[0].message);
    return config_;
  }

 private:
  void apply_parent(const yaml::Node& extends) {
    const fs::path parent = find_gpu(extends.text(), extends.relative_path(), extends.where());
    std::error_code unknown;
    if (std::ranges::any_of(chain_, [&](const fs::path& file) { return fs::equivalent(file, parent, unknown); })) {
      extends.fail("a cycle: {} -> {}", join({chain_.begin(), chain_.end()}, " -> "), parent.string());
    }
    if (chain_.size() >= limits::kExtendsChain) extends.fail("a chain of more than {} files", limits::kExtendsChain);
    apply_file(parent);
  }

  void apply_entry(const yaml::Node& entry) {
    const std::string& name = *entry.path;
    if (const Key* key = table_.find(name)) {
      if (const auto [first, is_new] = lines_in_file_.emplace(name, entry.line); !is_new) {
        entry.fail("duplicate key; it is already set on line {}", first->second);
      }
      key->set(read_value(*key, entry));
      history_.emplace_back(name, entry.where());
    } else if (entry.kind == yaml::Node::Kind::Map && !entry.children.empty()) {
      for (const yaml::Node& child : entry.children) apply_entry(child);
    } else {
      refuse_unless_empty_section(entry);
    }
  }

  void refuse_unless_empty_section(const yaml::Node& entry) const {
    std::vector<std::string> names = {std::string(kExtends)};
    for (const Key& key : table_.keys()) {
      if (key.name.starts_with(*entry.path + ".")) {
        if (entry.kind != yaml::Node::Kind::Scalar && entry.children.empty()) return;
        entry.fail("this is a section; set one of its keys, such as {}", key.name);
      }
      names.push_back(key.name);
    }
    if (*entry.path == kExtends) entry.fail("only a file can extend another; use --gpu");
    entry.fail("unknown key; {}", suggest(*entry.path, names));
  }

  // The latest change to one of `keys` is the one that a user has to look at.
  std::string last_set(const std::vector<std::string>& keys) const {
    for (auto change = history_.rbegin(); change != history_.rend(); ++change) {
      if (std::ranges::find(keys, change->first) != keys.end()) return change->second;
    }
    return fmt::format("{}: {}", config_.name, join(keys));
  }

  Config config_;
  KeyTable table_ = key_table(config_);
  std::vector<fs::path> chain_;
  std::map<std::string, u32> lines_in_file_;
  std::vector<std::pair<std::string, std::string>> history_;  // Each key that was set, and where.
};

}  // namespace

Config load_config(std::string_view gpu, std::span<const std::string> settings) {
  Loader loader;
  loader.apply_file(find_gpu(std::string(gpu), gpu, "--gpu"));
  for (const std::string& setting : settings) loader.apply_setting(yaml::parse_setting(setting));
  return loader.finish();
}

Variations variations_of(const yaml::Node& gpu) {
  const auto loader = std::make_shared<Loader>();
  loader->apply_file(find_gpu(gpu.text(), gpu.relative_path(), gpu.where()));
  return [loader, base = loader->finish()](std::span<const yaml::Node* const> entries) {
    loader->restart_from(base);
    for (const yaml::Node* entry : entries) loader->apply_setting(*entry);
    return loader->finish();
  };
}

Config parse_config(std::string_view yaml, std::string_view name) {
  Loader loader;
  loader.apply_document(yaml::parse(yaml, name), fs::path(name).stem());
  return loader.finish();
}

}  // namespace lanewise::config
