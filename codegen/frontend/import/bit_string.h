// Scalars laid end to end, lowest bits first, to be cut up another way: behind every bitcast, load and store.
#pragma once

#include "codegen/frontend/import/integer.h"

namespace lanewise::codegen::frontend {

class BitString {
 public:
  BitString() = default;
  explicit BitString(const Integer& integer) { append(integer); }

  void append(Value value);  // A scalar, or each element of a vector.
  void append(const Integer& integer);
  u32 size() const { return size_; }

  // Bits past the end are zero, and so are those of `type` past `bits`.
  Value slice(u32 offset, u32 bits, ir::Type type) const;
  Values split(u32 count, u32 bits, ir::Type type) const;
  Integer integer(u32 offset, u32 bits) const;

 private:
  struct Piece {
    Value value;  // Zero above `bits`.
    u32 offset = 0;
    u32 bits = 0;
  };

  void append(Value value, u32 bits);
  std::span<const Piece> overlapping(u32 offset, u32 bits) const;
  Value word_at(u32 offset, u32 bits, bool clear_rest) const;

  llvm::SmallVector<Piece, 4> pieces_;
  u32 size_ = 0;
};

}  // namespace lanewise::codegen::frontend
