// Where an IR value is during selection, dword by dword. Splitting, joining and zero-extending cost no instruction.
#pragma once

#include <algorithm>
#include <optional>

#include "codegen/machine/function.h"

namespace lanewise::codegen::isel {

struct Piece {
  enum class Kind : u8 { Undefined, Constant, Register, Physical };

  Kind kind = Kind::Undefined;
  u32 bits = 0;  // The constant, the virtual register or the scalar operand code.

  mir::Reg reg() const { return kind == Kind::Register ? mir::Reg{bits} : mir::Reg(); }
  bool operator==(const Piece&) const = default;
};

// A value narrower than a dword has garbage above it. A boolean is a lane mask, with garbage for inactive lanes.
struct Value {
  llvm::SmallVector<Piece, 2> pieces;

  static Value undefined(u32 dwords) { return {llvm::SmallVector<Piece, 2>(dwords)}; }
  static Value constant32(u32 bits) { return {{{Piece::Kind::Constant, bits}}}; }
  static Value constant64(u64 bits) { return constant32(bits).joined(constant32(bits >> 32)); }
  static Value all_lanes(bool set) { return constant64(set ? ~u64{0} : 0); }
  static Value exec() { return {{{Piece::Kind::Physical, isa::kExec}, {Piece::Kind::Physical, isa::kExec + 1}}}; }
  static Value of(mir::Reg reg) { return {{reg ? Piece{Piece::Kind::Register, reg.index} : Piece()}}; }
  static Value of(const mir::Operand& operand) {
    Value value;
    for (const mir::Reg reg : operand.regs) value.pieces.push_back({Piece::Kind::Register, reg.index});
    return value;
  }

  u32 dwords() const { return pieces.size(); }
  Value slice(u32 first, u32 count) const { return {{pieces.begin() + first, pieces.begin() + first + count}}; }
  Value dword(u32 index) const { return slice(index, 1); }
  Value low() const { return dword(0); }
  Value high() const { return dword(1); }
  Value joined(const Value& above) const {
    Value result = *this;
    result.pieces.append(above.pieces);
    return result;
  }

  bool is_undefined() const {
    return std::ranges::all_of(pieces, [](Piece piece) { return piece.kind == Piece::Kind::Undefined; });
  }

  // An undefined dword reads as zero.
  std::optional<u64> constant() const {
    if (dwords() > 2) return std::nullopt;
    u64 bits = 0;
    for (u32 i = 0; i < dwords(); ++i) {
      if (pieces[i].kind > Piece::Kind::Constant) return std::nullopt;
      bits |= u64{pieces[i].bits} << 32 * i;
    }
    return bits;
  }
  bool is_zero() const { return constant() == 0U; }
  bool is_all_ones() const { return constant() == low_bits(32 * dwords()); }

  bool operator==(const Value&) const = default;
};

}  // namespace lanewise::codegen::isel
