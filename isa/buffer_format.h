// The element formats of formatted buffer accesses, and their conversion to and from registers.
#pragma once

#include <array>
#include <string>

#include "isa/types.h"

namespace lanewise::isa {

class BufferFormat {
 public:
  using Words = std::array<u32, 4>;

  explicit BufferFormat(u32 code)
      : data_(code & 15), number_(static_cast<Number>(code >> 4 & 7)) {}  // dfmt | nfmt << 4

  bool is_unbound() const { return data_ == 0; }  // Loads give zeros, and stores do nothing.
  bool is_defined() const;                        // Otherwise the rest, but for `text`, has no meaning.
  u32 bytes() const;

  // Between an element's bytes and its four components, which are f32 unless the format holds integers. A component
  // that the format lacks reads as 0.
  Words unpack(const Words& element) const;
  Words pack(const Words& components) const;
  u32 one() const;

  // For d16 accesses, whose registers hold f16 or 16-bit integers.
  u16 narrow(u32 component) const;
  u32 widen(u16 component) const;

  std::string text() const;  // In LLVM's syntax; empty for the assembler's default.

 private:
  enum class Number : u8 { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Reserved, Float };

  bool holds_integers() const { return number_ == Number::Uint || number_ == Number::Sint; }
  bool is_signed() const { return number_ == Number::Snorm || number_ == Number::Sscaled || number_ == Number::Sint; }
  u32 read_field(u32 field, u32 bits) const;
  u32 make_field(u32 component, u32 bits) const;

  u32 data_;
  Number number_;
};

}  // namespace lanewise::isa
