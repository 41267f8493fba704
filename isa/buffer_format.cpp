#include "isa/buffer_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <string_view>

#include "isa/half.h"

namespace lanewise::isa {
namespace {

struct Layout {
  std::string_view name;   // From the highest field down.
  std::array<u8, 4> bits;  // From x, which is lowest, to w.
};

constexpr std::array<Layout, 16> kLayouts = {{
    {"INVALID", {}},
    {"8", {8}},
    {"16", {16}},
    {"8_8", {8, 8}},
    {"32", {32}},
    {"16_16", {16, 16}},
    {"10_11_11", {11, 11, 10}},
    {"11_11_10", {10, 11, 11}},
    {"10_10_10_2", {2, 10, 10, 10}},
    {"2_10_10_10", {10, 10, 10, 2}},
    {"8_8_8_8", {8, 8, 8, 8}},
    {"32_32", {32, 32}},
    {"16_16_16_16", {16, 16, 16, 16}},
    {"32_32_32", {32, 32, 32}},
    {"32_32_32_32", {32, 32, 32, 32}},
    {"RESERVED_15", {}},
}};

u32 float_bits(f64 value) { return std::bit_cast<u32>(static_cast<f32>(value)); }

// Floats of 10 and 11 bits are halves without the sign and the last bits of the fraction.
u32 narrow_float(f32 value, u32 bits) {
  if (bits == 16) return double_to_half(value);
  if (std::signbit(value) && !std::isnan(value)) return 0;
  return double_to_half(value, Rounding::TowardZero) >> (15 - bits);
}

}  // namespace

bool BufferFormat::is_defined() const {
  const auto can_be_float = [](u32 bits) { return bits == 0 || bits >= 10; };
  if (number_ == Number::Reserved || bytes() == 0) return false;
  return number_ != Number::Float || std::ranges::all_of(kLayouts[data_].bits, can_be_float);
}

u32 BufferFormat::bytes() const {
  return std::accumulate(kLayouts[data_].bits.begin(), kLayouts[data_].bits.end(), 0U) / 8;
}

u32 BufferFormat::read_field(u32 field, u32 bits) const {
  if (bits == 32) return field;
  if (number_ == Number::Float) return float_bits(half_to_double(bits == 16 ? field : field << (15 - bits)));
  const i64 value = is_signed() ? sign_extend(field, bits) : field;
  if (holds_integers()) return static_cast<u32>(value);
  const auto largest = static_cast<f64>(low_bits(bits - is_signed()));
  const auto exact = static_cast<f64>(value);
  return float_bits(number_ <= Number::Snorm ? std::max(exact / largest, -1.0) : exact);
}

u32 BufferFormat::make_field(u32 component, u32 bits) const {
  if (bits == 32) return component;
  f64 value = std::bit_cast<f32>(component);
  if (number_ == Number::Float) return narrow_float(std::bit_cast<f32>(component), bits);
  const auto largest = static_cast<f64>(low_bits(bits - is_signed()));
  if (holds_integers()) value = static_cast<f64>(is_signed() ? sign_extend(component, 32) : component);
  if (std::isnan(value)) return 0;
  if (number_ <= Number::Snorm) value = std::nearbyint(std::clamp(value, -1.0, 1.0) * largest);
  return static_cast<i64>(std::clamp(value, is_signed() ? -largest - 1 : 0, largest)) & low_bits(bits);
}

BufferFormat::Words BufferFormat::unpack(const Words& element) const {
  Words components = {};
  for (u32 index = 0, position = 0; index < 4 && kLayouts[data_].bits[index] != 0; ++index) {
    const u32 bits = kLayouts[data_].bits[index];
    components[index] = read_field(element[position / 32] >> position % 32 & low_bits(bits), bits);
    position += bits;
  }
  return components;
}

BufferFormat::Words BufferFormat::pack(const Words& components) const {
  Words element = {};
  for (u32 index = 0, position = 0; index < 4 && kLayouts[data_].bits[index] != 0; ++index) {
    const u32 bits = kLayouts[data_].bits[index];
    element[position / 32] |= make_field(components[index], bits) << position % 32;
    position += bits;
  }
  return element;
}

u32 BufferFormat::one() const { return holds_integers() ? 1 : float_bits(1); }

u16 BufferFormat::narrow(u32 component) const {
  return holds_integers() ? component : double_to_half(std::bit_cast<f32>(component));
}

u32 BufferFormat::widen(u16 component) const {
  if (!holds_integers()) return float_bits(half_to_double(component));
  return is_signed() ? sign_extend(component, 16) : component;
}

std::string BufferFormat::text() const {
  static constexpr std::array<std::string_view, 8> kNumbers = {"UNORM", "SNORM", "USCALED",    "SSCALED",
                                                               "UINT",  "SINT",  "RESERVED_6", "FLOAT"};
  std::string parts = data_ == 1 ? "" : fmt::format("BUF_DATA_FORMAT_{}", kLayouts[data_].name);
  if (number_ != Number::Unorm) {
    parts += fmt::format("{}BUF_NUM_FORMAT_{}", parts.empty() ? "" : ",", kNumbers[static_cast<size_t>(number_)]);
  }
  return parts.empty() ? parts : fmt::format("format:[{}]", parts);
}

}  // namespace lanewise::isa
