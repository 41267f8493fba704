#include "sim/experiment/launch_list.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "isa/input_limits.h"
#include "isa/target.h"
#include "sim/config/names.h"

namespace lanewise::experiment {
namespace {

using yaml::Node;

// A single number stands for a list of one.
std::span<const Node> extents(const Node& node) {
  if (node.kind == Node::Kind::Scalar) return {&node, 1};
  if (node.items().empty()) node.fail("expected a number, or a list of numbers");
  return node.items();
}

u64 read_count(const Node& node) {
  Number count = 1;
  for (const Node& extent : extents(node)) count *= extent.integer(1, UINT64_MAX);
  if (count > limits::kBufferBytes) node.fail("larger than the limit of {}", config::exact_size(limits::kBufferBytes));
  return static_cast<u64>(count);
}

BufferSpec read_buffer(const Node& node) {
  node.allow_keys(with_contents_keys({"type", "count"}));
  const Node* type = node.find("type");
  const Node* count = node.find("count");
  return {.name = node.key,
          .contents =
              read_contents(node, type ? &element_type(type->text(), *type) : nullptr, count ? read_count(*count) : 0),
          .place = node.where()};
}

runtime::Launch read_shape(const Node& node) {
  const auto global = extents(node.at("global"));
  const auto local = extents(node.at("local"));
  runtime::Launch shape{.dimensions = static_cast<u32>(global.size())};
  if (global.size() > shape.grid.size()) node.at("global").fail("a grid has at most 3 dimensions");
  if (local.size() != global.size()) {
    node.at("local").fail("it has {} dimensions, but global has {}", local.size(), global.size());
  }
  for (size_t axis = 0; axis < global.size(); ++axis) {
    shape.grid[axis] = global[axis].integer(1, UINT32_MAX);
    shape.group[axis] = local[axis].integer(1, isa::kMaxGroupSize);
  }
  if (const Node* lds = node.find("dynamic_lds")) {
    shape.dynamic_lds_bytes = lds->integer(0, INT32_MAX, config::ByteUnits::Allowed);
  }
  return shape;
}

LaunchSpec read_launch(const Node& node) {
  node.allow_keys({"kernel", "global", "local", "args", "dynamic_lds"});
  const Node* args = node.find("args");
  const Node no_args{.line = node.line, .file = node.file, .path = node.path};
  return {.shape = read_shape(node), .kernel = node.at("kernel"), .args = args ? *args : no_args};
}

f64 read_tolerance(const Node* node) {
  if (!node) return 0;
  const auto value = static_cast<f64>(node->number());
  if (!std::isfinite(value) || value < 0) node->fail("a tolerance must be finite and not negative");
  return value;
}

Expectation read_expectation(const Node& node, const LaunchList& list) {
  const size_t buffer = list.buffer_index(node.key, node);
  node.allow_keys(with_contents_keys({"rtol", "atol", "ulp"}));
  const Contents& initial = list.buffers[buffer].contents;
  Contents contents = read_contents(node, initial.type, initial.count);
  if (!contents.bits_at) node.fail("nothing is expected; give one of {}", config::join(with_contents_keys({})));
  const Node* ulp = node.find("ulp");
  return {.buffer = buffer,
          .contents = std::move(contents),
          .tolerance = {.rtol = read_tolerance(node.find("rtol")),
                        .atol = read_tolerance(node.find("atol")),
                        .ulp = ulp ? ulp->integer(0, UINT64_MAX) : 0},
          .place = node.place()};
}

codegen::Source read_source(const Node& root) {
  codegen::Source source{.path = root.at("source").existing_path()};
  const Node* options = root.find("build_options");
  if (options == nullptr) return source;
  if (!source.path.ends_with(".cl")) options->fail("only an OpenCL C source takes build options");
  const std::string& text = options->text();
  try {
    codegen::add_build_options(source, text);
  } catch (const Error& error) {
    options->fail("{}", error.what());
  }
  for (std::string& folder : source.include_paths) folder = std::filesystem::path(*root.file).parent_path() / folder;
  return source;
}

}  // namespace

size_t LaunchList::buffer_index(const std::string& name, const Node& user) const {
  const auto found = std::ranges::find(buffers, name, &BufferSpec::name);
  if (found != buffers.end()) return found - buffers.begin();
  std::vector<std::string> names;
  for (const BufferSpec& buffer : buffers) names.push_back(buffer.name);
  user.fail("no buffer \"{}\"; {}", name, config::suggest(name, names));
}

LaunchList read_launch_list(const Node& root) {
  LaunchList list{.source = read_source(root)};
  if (const Node* buffers = root.find("buffers")) {
    for (const Node& buffer : buffers->entries()) list.buffers.push_back(read_buffer(buffer));
  }
  for (const Node& launch : root.at("launches").items()) list.launches.push_back(read_launch(launch));
  if (list.launches.empty()) root.at("launches").fail("there are no launches");
  if (const Node* expect = root.find("expect")) {
    for (const Node& expectation : expect->entries()) list.expectations.push_back(read_expectation(expectation, list));
  }
  return list;
}

}  // namespace lanewise::experiment
