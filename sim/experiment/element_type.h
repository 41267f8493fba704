// The types of buffer elements and scalar arguments. A value travels as its bits, in the low bytes of a u64.
#pragma once

#include <string>
#include <string_view>

#include "sim/config/yaml.h"

namespace lanewise::experiment {

struct ElementType {
  enum class Kind : char { Signed = 'i', Unsigned = 'u', Float = 'f' };  // As NumPy spells them.

  std::string_view name;
  std::string_view opencl_name;
  Kind kind = Kind::Unsigned;
  u32 bytes = 0;

  bool is_float() const { return kind == Kind::Float; }
  Number lowest() const;
  Number highest() const;  // The largest finite value.

  // A float may be rounded, but must not overflow; an integer must be exact.
  bool holds(Number value) const;
  u64 encode(Number value) const;
  Number decode(u64 bits) const;
  std::string format(Number value) const;

  // The bits of `value`, which `source` is blamed for if the type does not hold it.
  u64 encode_checked(Number value, const yaml::Node& source) const;
};

// These give null if there is no such type.
const ElementType* find_element_type(ElementType::Kind kind, u32 bytes);
const ElementType* find_opencl_type(std::string_view name);

// `name` is "f32" or the like; `source` is blamed for another.
const ElementType& element_type(const std::string& name, const yaml::Node& source);

}  // namespace lanewise::experiment
