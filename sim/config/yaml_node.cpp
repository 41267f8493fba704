#include <algorithm>
#include <cctype>

#include "sim/config/names.h"
#include "sim/config/yaml.h"

namespace lanewise::yaml {
namespace {

std::string describe(const Node& node) {
  constexpr size_t kLongest = 60;
  switch (node.kind) {
    case Node::Kind::Null: return "nothing";
    case Node::Kind::List: return "a list";
    case Node::Kind::Map: return "a map";
    case Node::Kind::Scalar: break;
  }
  return fmt::format("\"{:.{}}{}\"", node.scalar, kLongest, node.scalar.size() > kLongest ? "..." : "");
}

[[noreturn]] void expected(const Node& node, std::string_view what) {
  node.fail("expected {}, found {}", what, describe(node));
}

}  // namespace

std::string Node::place() const { return line == 0 ? *file : fmt::format("{}:{}", *file, line); }

std::string Node::where() const { return path ? fmt::format("{}: {}", place(), *path) : place(); }

const std::string& Node::text() const {
  if (kind != Kind::Scalar) expected(*this, "a single value");
  return scalar;
}

bool Node::flag() const {
  std::string word = scalar;
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  expected(*this, "true or false");
}

Number Node::number(config::ByteUnits units) const {
  if (const auto value = config::parse_number(scalar, units)) return *value;
  expected(*this, units == config::ByteUnits::Allowed ? "a size such as 4096, 32 KiB or 4 MiB" : "a number");
}

u64 Node::integer(u64 min, u64 max, config::ByteUnits units) const {
  const Number value = number(units);
  if (!config::is_whole(value) || value < min || value > max) {
    expected(*this, fmt::format("a whole number from {} to {}", min, max));
  }
  return static_cast<u64>(value);
}

size_t Node::choice(const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end()) fail("no {}; {}", describe(*this), config::suggest(scalar, choices));
  return found - choices.begin();
}

std::filesystem::path Node::relative_path() const {
  if (text().empty()) expected(*this, "a file name");
  return line == 0 ? std::filesystem::path(scalar) : std::filesystem::path(*file).parent_path() / scalar;
}

std::filesystem::path Node::existing_path() const {
  std::filesystem::path named = relative_path();
  std::error_code missing;
  if (!std::filesystem::exists(named, missing)) fail("no file {}", named.string());
  return named;
}

const std::vector<Node>& Node::items() const {
  if (kind != Kind::List && kind != Kind::Null) expected(*this, "a list such as [a, b]");
  return children;
}

const std::vector<Node>& Node::entries() const {
  if (kind != Kind::Map && kind != Kind::Null) expected(*this, "a map of \"key: value\" entries");
  return children;
}

const Node* Node::find(std::string_view name) const {
  const auto entry = std::ranges::find(entries(), name, &Node::key);
  return entry == children.end() ? nullptr : &*entry;
}

const Node& Node::at(std::string_view name) const {
  const Node* entry = find(name);
  if (!entry) fail("\"{}\" is missing", name);
  return *entry;
}

void Node::allow_keys(const std::vector<std::string>& names) const {
  for (const Node& entry : entries()) {
    if (std::ranges::find(names, entry.key) == names.end()) {
      entry.fail("unknown key; {}", config::suggest(entry.key, names));
    }
  }
}

}  // namespace lanewise::yaml
