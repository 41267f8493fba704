#include "sim/experiment/contents.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "isa/input_limits.h"
#include "sim/experiment/npy.h"

namespace lanewise::experiment {
namespace {

using yaml::Node;

Number number_or(const Node& map, std::string_view key, Number otherwise) {
  const Node* entry = map.find(key);
  return entry ? entry->number() : otherwise;
}

void set_count(Contents& contents, u64 count, const Node& source) {
  if (count == 0) source.fail("there are no values");
  if (contents.count != 0 && contents.count != count) {
    source.fail("there are {} values, but the buffer's count is {}", count, contents.count);
  }
  contents.count = count;
}

void read_fill(const Node& node, Contents& contents) {
  contents.bits_at = [bits = contents.type->encode_checked(node.number(), node)](u64) { return bits; };
}

void flatten(const Node& list, const ElementType& type, std::vector<u64>& bits) {
  for (const Node& item : list.items()) {
    if (item.kind == Node::Kind::List) {
      flatten(item, type, bits);
    } else {
      bits.push_back(type.encode_checked(item.number(), item));
    }
  }
}

void read_values(const Node& node, Contents& contents) {
  std::vector<u64> bits;
  flatten(node, *contents.type, bits);
  set_count(contents, bits.size(), node);
  contents.bits_at = [bits = std::move(bits)](u64 index) { return bits[index]; };
}

void read_npy(const Node& node, Contents& contents) {
  const std::filesystem::path path = node.existing_path();
  const auto array = std::make_shared<NpyArray>(path, limits::kNpyBytes);
  contents.file = path;
  set_count(contents, array->count(), node);
  if (!contents.type || contents.type == &array->type()) {
    contents.type = &array->type();
    contents.bits_at = [array](u64 index) { return array->bits_at(index); };
    return;
  }
  contents.bits_at = [array, type = contents.type, node](u64 index) {
    return type->encode_checked(array->type().decode(array->bits_at(index)), node);
  };
}

// `iota: true`, `iota: START` or `iota: {start: 0, step: 1}`.
void read_iota(const Node& node, Contents& contents) {
  Number start = 0;
  Number step = 1;
  if (node.kind != Node::Kind::Scalar) {
    node.allow_keys({"start", "step"});
    start = number_or(node, "start", start);
    step = number_or(node, "step", step);
  } else if (node.scalar != "true") {
    start = node.number();
  }
  const ElementType* type = contents.type;
  for (const u64 index : {u64{0}, std::min<u64>(1, contents.count - 1), contents.count - 1}) {
    type->encode_checked(start + step * index, node);
  }
  contents.bits_at = [=](u64 index) { return type->encode(start + step * index); };
}

// Output `index` of SplitMix64. The standard library's distributions differ between versions, and results must not.
u64 random_bits(u64 seed, u64 index) {
  u64 z = seed + (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

// `random: SEED` or `random: {seed: 1, min: 0, max: 1}`.
void read_random(const Node& node, Contents& contents) {
  const ElementType* type = contents.type;
  const bool has_range = node.kind != Node::Kind::Scalar;
  if (has_range) node.allow_keys({"seed", "min", "max"});
  if (node.scalar == "true") node.fail("give a seed, as in \"random: {{seed: 1}}\"");
  const u64 seed = (has_range ? node.at("seed") : node).integer(0, UINT64_MAX);
  const Number default_max = type->is_float() ? 1 : type->highest();
  const Number min = has_range ? number_or(node, "min", 0) : 0;
  const Number max = has_range ? number_or(node, "max", default_max) : default_max;
  for (const Number bound : {min, max}) type->encode_checked(bound, node);
  if (!std::isfinite(max - min) || min > max) node.fail("min and max must be finite, and min at most max");

  const Number width = max - min + (type->is_float() ? 0 : 1);
  contents.bits_at = [=](u64 index) {
    const Number offset = random_bits(seed, index) * 0x1p-64L * width;
    return type->encode(min + (type->is_float() ? offset : static_cast<u64>(offset)));
  };
}

struct Initialiser {
  std::string_view key;
  void (*read)(const Node&, Contents&);
  bool gives_count = false;
  bool gives_type = false;
};

constexpr std::array<Initialiser, 5> kInitialisers = {{
    {.key = "fill", .read = read_fill},
    {.key = "values", .read = read_values, .gives_count = true},
    {.key = "file", .read = read_npy, .gives_count = true, .gives_type = true},
    {.key = "iota", .read = read_iota},
    {.key = "random", .read = read_random},
}};

Initialiser chosen_initialiser(const Node& node) {
  Initialiser chosen{};
  for (const Initialiser& initialiser : kInitialisers) {
    if (!node.find(initialiser.key)) continue;
    if (chosen.read) node.fail("give either {} or {}, not both", chosen.key, initialiser.key);
    chosen = initialiser;
  }
  return chosen;
}

}  // namespace

void Contents::generate(u64 first, std::span<u8> out) const {
  for (size_t offset = 0; offset < out.size(); offset += type->bytes) {
    const u64 bits = bits_at ? bits_at(first++) : 0;
    std::memcpy(&out[offset], &bits, type->bytes);
  }
}

Contents read_contents(const Node& node, const ElementType* type, u64 count) {
  const Initialiser initialiser = chosen_initialiser(node);
  if (!type && !initialiser.gives_type) node.fail("\"type\" is missing");
  if (count == 0 && !initialiser.gives_count) node.fail("\"count\" is missing");
  Contents contents{.type = type, .count = count};
  if (initialiser.read) initialiser.read(node.at(initialiser.key), contents);
  if (contents.bytes() > limits::kBufferBytes)
    node.fail("larger than the limit of {}", config::exact_size(limits::kBufferBytes));
  return contents;
}

std::vector<std::string> with_contents_keys(std::vector<std::string> others) {
  for (const Initialiser& initialiser : kInitialisers) others.emplace_back(initialiser.key);
  return others;
}

}  // namespace lanewise::experiment
