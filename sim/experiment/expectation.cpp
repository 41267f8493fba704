#include "sim/experiment/expectation.h"

#include <cmath>
#include <cstring>

namespace lanewise::experiment {
namespace {

// Neighbouring values of the type differ by one.
Number rank(const ElementType& type, u64 bits) {
  if (!type.is_float()) return type.decode(bits);
  const u64 magnitude = bits & low_bits(8 * type.bytes - 1);
  return magnitude == bits ? Number(magnitude) : -Number(magnitude);
}

}  // namespace

bool Tolerance::accepts(const ElementType& type, u64 actual_bits, u64 expected_bits) const {
  if (actual_bits == expected_bits) return true;
  const Number actual = type.decode(actual_bits);
  const Number expected = type.decode(expected_bits);
  if (!std::isfinite(actual) || !std::isfinite(expected)) return std::isnan(actual) && std::isnan(expected);
  return std::abs(actual - expected) <= atol + rtol * std::abs(expected) ||
         std::abs(rank(type, actual_bits) - rank(type, expected_bits)) <= ulp;
}

void Comparison::add(std::span<const u8> actual) {
  const ElementType& type = *expected_.type;
  for (size_t offset = 0; offset < actual.size(); offset += type.bytes, ++compared_) {
    u64 bits = 0;
    std::memcpy(&bits, &actual[offset], type.bytes);
    if (tolerance_.accepts(type, bits, expected_.bits_at(compared_))) continue;
    if (wrong_++ > 0) continue;
    first_wrong_ = compared_;
    first_wrong_bits_ = bits;
  }
}

std::optional<std::string> Comparison::mismatch(std::string_view name) const {
  if (wrong_ == 0) return std::nullopt;
  const ElementType& type = *expected_.type;
  return fmt::format("{}[{}] is {}, expected {}; {} of {} elements are wrong", name, first_wrong_,
                     type.format(type.decode(first_wrong_bits_)),
                     type.format(type.decode(expected_.bits_at(first_wrong_))), wrong_, compared_);
}

}  // namespace lanewise::experiment
