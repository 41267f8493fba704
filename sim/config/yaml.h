// The one YAML reader. Every node knows its file, line and key, so every complaint about it says where.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/error.h"
#include "sim/config/number.h"

namespace lanewise::yaml {

// Aliases and merge keys are already expanded. The accessors refuse a node of another kind as bad input.
struct Node {
  enum class Kind : u8 { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  u32 line = 0;  // From 1; zero for a value from the command line.
  std::shared_ptr<const std::string> file;
  std::shared_ptr<const std::string> path;  // The keys that lead here: "buffers.x.count".
  std::string key;                          // Set on the children of a map.
  std::string scalar;
  std::vector<Node> children;

  std::string place() const;  // "file:line"
  std::string where() const;  // "file:line: path"

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    bad_input("{}: {}", where(), fmt::vformat(format, fmt::make_format_args(args...)));
  }

  const std::string& text() const;
  bool flag() const;
  Number number(config::ByteUnits units = config::ByteUnits::Refused) const;
  u64 integer(u64 min, u64 max, config::ByteUnits units = config::ByteUnits::Refused) const;
  size_t choice(const std::vector<std::string>& choices) const;
  std::filesystem::path relative_path() const;  // Taken from the folder of the node's own file.
  std::filesystem::path existing_path() const;  // The same, for a file that must be there.

  // An empty node counts as an empty list or map.
  const std::vector<Node>& items() const;
  const std::vector<Node>& entries() const;

  const Node* find(std::string_view name) const;
  const Node& at(std::string_view name) const;
  void allow_keys(const std::vector<std::string>& names) const;
};

// What a copy of `node` costs, in values. Long text counts as several.
size_t weight(const Node& node);

Node parse(std::string_view bytes, std::string_view name);
Node read_file(const std::filesystem::path& path);

// KEY=VALUE from the command line, as an entry of a map. The value is plain text unless it is a [list].
Node parse_setting(std::string_view setting);

// `text` as a scalar that reads back unchanged.
std::string quote(std::string_view text);

}  // namespace lanewise::yaml
