#include "sim/experiment/element_type.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "isa/half.h"
#include "sim/config/names.h"

namespace lanewise::experiment {
namespace {

using enum ElementType::Kind;

constexpr Number kLargestHalf = 65504;

constexpr std::array<ElementType, 11> kTypes = {{
    {"i8", "char", Signed, 1},
    {"u8", "uchar", Unsigned, 1},
    {"i16", "short", Signed, 2},
    {"u16", "ushort", Unsigned, 2},
    {"i32", "int", Signed, 4},
    {"u32", "uint", Unsigned, 4},
    {"i64", "long", Signed, 8},
    {"u64", "ulong", Unsigned, 8},
    {"f16", "half", Float, 2},
    {"f32", "float", Float, 4},
    {"f64", "double", Float, 8},
}};

}  // namespace

Number ElementType::lowest() const {
  if (kind == Unsigned) return 0;
  return kind == Signed ? -highest() - 1 : -highest();
}

Number ElementType::highest() const {
  if (kind != Float) return low_bits(8 * bytes - (kind == Signed ? 1 : 0));
  if (bytes == 2) return kLargestHalf;
  return bytes == 4 ? std::numeric_limits<f32>::max() : std::numeric_limits<f64>::max();
}

bool ElementType::holds(Number value) const {
  if (kind == Float) return !std::isfinite(value) || std::isfinite(decode(encode(value)));
  return config::is_whole(value) && value >= lowest() && value <= highest();
}

u64 ElementType::encode(Number value) const {
  if (kind == Unsigned) return static_cast<u64>(value);
  if (kind == Signed) return static_cast<i64>(value) & low_bits(8 * bytes);
  if (bytes == 2) return isa::double_to_half(static_cast<f64>(value));
  return bytes == 4 ? std::bit_cast<u32>(static_cast<f32>(value)) : std::bit_cast<u64>(static_cast<f64>(value));
}

Number ElementType::decode(u64 bits) const {
  if (kind == Unsigned) return bits;
  if (kind == Signed) return sign_extend(bits, 8 * bytes);
  if (bytes == 2) return isa::half_to_double(bits);
  return bytes == 4 ? std::bit_cast<f32>(static_cast<u32>(bits)) : std::bit_cast<f64>(bits);
}

std::string ElementType::format(Number value) const {
  if (kind != Float) return fmt::format("{:.0f}", value);
  return bytes == 8 ? fmt::format("{}", static_cast<f64>(value)) : fmt::format("{}", static_cast<f32>(value));
}

u64 ElementType::encode_checked(Number value, const yaml::Node& source) const {
  if (holds(value)) return encode(value);
  source.fail("{} is not a value of {}, which holds {}numbers from {} to {}", static_cast<f64>(value), name,
              is_float() ? "" : "whole ", format(lowest()), format(highest()));
}

const ElementType* find_element_type(ElementType::Kind kind, u32 bytes) {
  for (const ElementType& type : kTypes) {
    if (type.kind == kind && type.bytes == bytes) return &type;
  }
  return nullptr;
}

const ElementType* find_opencl_type(std::string_view name) {
  for (const ElementType& type : kTypes) {
    if (type.opencl_name == name) return &type;
  }
  return nullptr;
}

const ElementType& element_type(const std::string& name, const yaml::Node& source) {
  std::vector<std::string> names;
  for (const ElementType& type : kTypes) {
    if (type.name == name) return type;
    names.emplace_back(type.name);
  }
  source.fail("no type \"{}\"; choose from {}", name, config::join(names));
}

}  // namespace lanewise::experiment
