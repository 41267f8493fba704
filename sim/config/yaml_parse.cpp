// Builds our tree from yaml-cpp's events. Its own tree keeps duplicate keys, and lets aliases form cycles.
#include <llvm/ADT/StringRef.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <span>
#include <sstream>
#include <type_traits>
#include <utility>

#include "isa/input_file.h"
#include "isa/input_limits.h"
#include "sim/config/text_file.h"
#include "sim/config/yaml.h"

namespace lanewise::yaml {
namespace {

constexpr std::string_view kMergeKey = "<<";

size_t weight_of(const Node& head, std::span<const Node> children) {
  size_t total = 1 + (head.scalar.size() + head.key.size()) / sizeof(Node);
  for (const Node& child : children) total += weight(child);
  return total;
}

size_t depth(std::span<const Node> children) {
  size_t deepest = 0;
  for (const Node& child : children) deepest = std::max(deepest, 1 + depth(child.children));
  return deepest;
}

// Turns the alternating keys and values of a map into entries. An entry's own key wins over a merged one. The value
// of a merge key moves to `kept`.
std::vector<Node> pair_up(std::vector<Node> keys_and_values, std::vector<Node>& kept) {
  std::vector<Node> entries;
  std::span<const Node> merged;
  std::map<std::string, u32> lines;
  for (size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
    const Node& key = keys_and_values[i];
    Node& value = keys_and_values[i + 1];
    if (key.kind != Node::Kind::Scalar) key.fail("a key must be a plain name");
    if (const auto [first, is_new] = lines.emplace(key.scalar, key.line); !is_new) {
      key.fail("duplicate key \"{}\"; it is already set on line {}", key.scalar, first->second);
    }
    value.key = key.scalar;
    value.line = key.line;
    if (key.scalar != kMergeKey) {
      entries.push_back(std::move(value));
    } else {
      const Node& sources = kept.emplace_back(std::move(value));
      merged = sources.kind == Node::Kind::List ? std::span(sources.children) : std::span(&sources, 1);
    }
  }
  for (const Node& source : merged) {
    for (const Node& entry : source.entries()) {
      if (lines.emplace(entry.key, entry.line).second) entries.push_back(entry);
    }
  }
  return entries;
}

void assign_paths(Node& node) {
  constexpr size_t kLongestKey = 80;
  constexpr size_t kLongestPath = 240;
  for (Node& child : node.children) {
    child.path = node.path;
    if (node.kind == Node::Kind::Map && (!node.path || node.path->size() < kLongestPath)) {
      const std::string key = child.key.substr(0, kLongestKey);
      child.path = std::make_shared<std::string>(node.path ? *node.path + "." + key : key);
    }
    assign_paths(child);
  }
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view name) : root_{.file = std::make_shared<std::string>(name)} {}

  Node take_root() { return std::move(root_); }
  bool is_at_depth_limit() const { return open_.size() == limits::kNesting; }

  void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Node::Kind::Null, mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::Scalar, mark, tag);
    if (value.find('\0') != std::string::npos) node.fail("a value cannot hold a zero byte");
    node.scalar = value;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Node here = make(Node::Kind::Null, mark);
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) here.fail("an alias cannot be inside its own anchor");
    const auto& [head, children] = target->second;
    aliased_values_ += weight_of(head, children);
    if (aliased_values_ > limits::kAliasedValues) {
      here.fail("aliases expand to more than {} values", limits::kAliasedValues);
    }
    check_depth(here, depth(children));
    Node copy = head;
    copy.children.assign(children.begin(), children.end());
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(make(Node::Kind::List, mark, tag), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(make(Node::Kind::Map, mark, tag), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // A closed node's children stay at one address however the node moves, so an anchor costs nothing until it is used.
  struct Anchor {
    Node head;
    std::span<const Node> children;
  };
  static_assert(std::is_nothrow_move_constructible_v<Node>);

  Node make(Node::Kind kind, const YAML::Mark& mark, const std::string& tag = {}) const {
    Node node{.kind = kind, .line = static_cast<u32>(mark.line + 1), .file = root_.file};
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,")) node.fail("the tag {} is not supported", tag);
    return node;
  }

  void check_depth(const Node& node, size_t below) const {
    if (open_.size() + below > limits::kNesting) node.fail("nested more than {} levels deep", limits::kNesting);
  }

  void open(Node node, YAML::anchor_t anchor) {
    check_depth(node, 1);
    open_.emplace_back(std::move(node), anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Node::Kind::Map) node.children = pair_up(std::move(node.children), merge_values_);
    add(std::move(node), anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = {{.kind = node.kind, .line = node.line, .file = node.file, .scalar = node.scalar},
                          node.children};
    }
    if (!open_.empty()) {
      open_.back().first.children.push_back(std::move(node));
    } else if (node.kind != Node::Kind::Null) {
      if (root_.kind != Node::Kind::Null) node.fail("a second YAML document starts here; use one per file");
      root_ = std::move(node);
    }
  }

  Node root_;
  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Anchor> anchors_;
  std::vector<Node> merge_values_;  // Not part of the tree, but anchors may point into them.
  size_t aliased_values_ = 0;
};

// yaml-cpp reads some lines that are indented with a tab as part of the previous value, or of another map.
void refuse_tab_indents(const std::string& text, std::string_view name) {
  std::istringstream lines(text);
  std::string line;
  for (u32 number = 1; std::getline(lines, line); ++number) {
    const size_t content = line.find_first_not_of(" \t");
    if (content != std::string::npos && line[content] != '#' && line.find('\t') < content) {
      bad_input("{}:{}: indented with a tab; YAML needs spaces", name, number);
    }
  }
}

void parse_documents(const std::string& text, std::string_view name, TreeBuilder& builder) {
  // At a stray "," yaml-cpp reports empty documents for ever.
  constexpr int kMostDocuments = 8;
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMostDocuments) bad_input("{}: not valid YAML: a stray \",\" or \"---\"", name);
    }
  } catch (const YAML::Exception& error) {
    const auto last_line = std::ranges::count(text, '\n') + !text.ends_with('\n');
    bad_input("{}:{}: not valid YAML: {}", name, std::clamp<i64>(error.mark.line + 1, 1, last_line), error.msg);
  }
}

// yaml-cpp may queue the tokens of a whole line before its first event, at over 200 bytes each. So where brackets pile
// up, it first gets just the text so far. If they were no more than text, the whole file is read as any other.
void refuse_deep_brackets(const std::string& text, std::string_view name) {
  const size_t end = config::find_nesting_over(text, 16 * limits::kNesting);
  if (end == std::string::npos) return;
  std::istringstream start(text.substr(0, end));
  TreeBuilder builder(name);
  try {
    YAML::Parser(start).HandleNextDocument(builder);
  } catch (const YAML::Exception&) {
    return;
  } catch (const Error&) {
    if (builder.is_at_depth_limit()) throw;
  }
}

void move_to_command_line(Node& node, const Node& setting) {
  node.line = 0;
  node.path = setting.path;
  for (Node& child : node.children) move_to_command_line(child, setting);
}

}  // namespace

size_t weight(const Node& node) { return weight_of(node, node.children); }

Node parse(std::string_view bytes, std::string_view name) {
  const std::string text = config::decode_text(bytes, name);
  const size_t first = text.find_first_not_of(" \n");
  const bool is_json = first != std::string::npos && text[first] == '{';
  if (!is_json) refuse_tab_indents(text, name);
  refuse_deep_brackets(text, name);
  TreeBuilder builder(name);
  parse_documents(text, name, builder);
  Node root = builder.take_root();
  assign_paths(root);
  return root;
}

Node read_file(const std::filesystem::path& path) {
  return parse(read_limited(path, limits::kYamlBytes), path.string());
}

Node parse_setting(std::string_view setting) {
  const size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string_view::npos) bad_input("--set {}: expected KEY=VALUE", setting);
  const std::string key = llvm::StringRef(setting).take_front(equals).rtrim(' ').str();
  // "KEY = VALUE" has spaces on both sides. Otherwise they are part of the value.
  const llvm::StringRef value = llvm::StringRef(setting).drop_front(equals + 1).ltrim(key.size() < equals ? " " : "");
  Node node{.kind = Node::Kind::Scalar,
            .file = std::make_shared<std::string>("--set"),
            .path = std::make_shared<std::string>(key),
            .key = key,
            .scalar = value.str()};
  if (node.scalar.starts_with('[')) {
    node.kind = Node::Kind::List;
    node.children = parse(std::exchange(node.scalar, {}), *node.file).items();
    for (Node& child : node.children) move_to_command_line(child, node);
  }
  return node;
}

std::string quote(std::string_view text) {
  YAML::Emitter emitter;
  const bool is_plain =
      std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; });
  emitter << YAML::EscapeNonAscii << (is_plain ? YAML::Auto : YAML::DoubleQuoted) << std::string(text);
  return emitter.c_str();
}

}  // namespace lanewise::yaml
