#include "codegen/frontend/import/bit_string.h"

#include <algorithm>

namespace lanewise::codegen::frontend {

using namespace expression;
using ir::kF16;
using ir::kI32;

void BitString::append(Value value, u32 bits) {
  pieces_.push_back({value, size_, bits});
  size_ += bits;
}

void BitString::append(Value value) {
  for (const Value element : elements_of(value)) append(element, element.bits());
}

void BitString::append(const Integer& integer) {
  for (u32 i = 0; i < integer.limbs.size(); ++i) append(integer.limbs[i], std::min(integer.bits - 64 * i, 64U));
}

std::span<const BitString::Piece> BitString::overlapping(u32 offset, u32 bits) const {
  return {
      std::ranges::partition_point(pieces_, [&](const Piece& piece) { return piece.offset + piece.bits <= offset; }),
      std::ranges::partition_point(pieces_, [&](const Piece& piece) { return piece.offset < offset + bits; })};
}

// An i32 from up to 32 bits, gathered word by word.
Value BitString::word_at(u32 offset, u32 bits, bool clear_rest) const {
  Value result = pieces_.front().value.emitter->number(kI32, 0);
  bool has_rest = false;
  for (const Piece& piece : overlapping(offset, bits)) {
    for (u32 part = 0; part < piece.bits; part += 32) {
      const u32 start = piece.offset + part;
      const u32 end = std::min(start + 32, piece.offset + piece.bits);
      if (end <= offset || start >= offset + bits || piece.value.instr().op == Op::Undef) continue;
      const Value word = piece.value.bits() < 64 ? resize(as_integer(piece.value), kI32)
                         : part == 0             ? low_half(piece.value)
                                                 : high_half(piece.value);
      result =
          binary(Op::Or, result, start < offset ? word >> (offset - start) : word << (start - offset), ir::Disjoint);
      has_rest = end > offset + bits;
    }
  }
  return has_rest && clear_rest ? result & low_bits(bits) : result;
}

Value BitString::slice(u32 offset, u32 bits, Type type) const {
  if (type.is_vector()) {
    Values elements;
    for (u32 at = 0; at < bits; at += type.element_bits)
      elements.push_back(slice(offset + at, type.element_bits, type.element()));
    return build(elements);
  }
  const std::span<const Piece> found = overlapping(offset, bits);
  if (found.size() == 1) {
    const Piece& piece = found[0];
    if (piece.offset == offset && piece.bits == bits && piece.value.bits() == type.bits())
      return bitcast(piece.value, type);
    // Halves stay in pairs, for the packed instructions.
    if (type == kF16 && piece.bits == 32 && (offset - piece.offset) % 16 == 0) {
      return extract(bitcast(piece.value, kF16.vector(2)), (offset - piece.offset) / 16);
    }
  }
  if (type.bits() == 32 && bits == 32 && found.size() == 2 && found[0].offset == offset &&
      found[0].value.type() == kF16 && found[1].value.type() == kF16) {
    return bitcast(build(Values{found[0].value, found[1].value}), type);
  }
  if (type.bits() <= 32)
    return bitcast(resize(word_at(offset, bits, bits < type.bits()), ir::int_type(type.bits())), type);
  const Value low = word_at(offset, std::min(bits, 32U), true);
  return bitcast(join(low, bits > 32 ? word_at(offset + 32, bits - 32, true) : Operand(0).like(low)), type);
}

Values BitString::split(u32 count, u32 bits, Type type) const {
  Values values;
  for (u32 i = 0; i < count; ++i) values.push_back(slice(i * bits, bits, type));
  return values;
}

Integer BitString::integer(u32 offset, u32 bits) const {
  Values limbs;
  for (u32 at = 0; at < bits; at += 64) limbs.push_back(slice(offset + at, std::min(bits - at, 64U), limb_type(bits)));
  return {limbs, bits};
}

}  // namespace lanewise::codegen::frontend
