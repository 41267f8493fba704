// Where the elements of a matrix instruction's operands lie, after chapter 7 of the CDNA3 guide and AMD's matrix
// instruction calculator. A lane holds an operand as a row of *items*, packed from bit 0 of its first register.
#pragma once

#include "isa/instruction.h"
#include "isa/target.h"

namespace lanewise::isa {

constexpr u32 element_bits(MatrixOp::Element element) {
  using enum MatrixOp::Element;
  return element == F64 ? 64 : element == F32 || element == Xf32 ? 32 : element == F16 || element == Bf16 ? 16 : 8;
}

// Of one element of C and D.
constexpr OperandType result_type(const MatrixOp& matrix) {
  if (matrix.a == MatrixOp::Element::I8) return {OperandType::Kind::Int, 32, true};
  return {OperandType::Kind::Float, static_cast<u16>(matrix.a == MatrixOp::Element::F64 ? 64 : 32)};
}

// The items in each lane. A sparse A has half of B's.
constexpr u32 factor_items(const MatrixOp& matrix) { return matrix.depth * matrix.size * matrix.blocks / kMaxWaveSize; }
constexpr u32 result_items(const MatrixOp& matrix) { return matrix.size * matrix.size * matrix.blocks / kMaxWaveSize; }

// Row `line` of A, or that column of B, is cut into runs of factor_items elements, each in a lane of its own.
constexpr u32 factor_runs(const MatrixOp& matrix) { return kMaxWaveSize / (matrix.size * matrix.blocks); }
constexpr u32 factor_lane(const MatrixOp& matrix, u32 block, u32 line, u32 run) {
  return line + matrix.size * (block + matrix.blocks * run);
}

struct ResultElement {
  u32 block;
  u32 row;
  u32 column;
};

// For f64 4x4x4, the guide's formula has the row and the block the other way round. This is the calculator's.
constexpr ResultElement result_element(const MatrixOp& matrix, u32 item, u32 lane) {
  const bool wide = matrix.a == MatrixOp::Element::F64;
  const u32 size = matrix.size;
  if (size == 4)
    return wide ? ResultElement{lane / 4 % 4, lane / 16, lane % 4} : ResultElement{lane / 4, item, lane % 4};
  const u32 height = wide ? 1 : 4;  // Adjacent rows in adjacent items.
  const u32 block_items = size * size / kMaxWaveSize;
  const u32 group = item % block_items / height * (kMaxWaveSize / size) + lane / size;
  return {item / block_items, group * height + item % height, lane % size};
}

// Sparse and f64 rows give CBSZ, ABID and BLGP other meanings.
constexpr bool can_broadcast(const MatrixOp& matrix) { return !matrix.sparse && matrix.a != MatrixOp::Element::F64; }

// The lane of A that is read in place of `lane`: in each group of 2^CBSZ blocks, block ABID serves all. That is the
// calculator's rule. The guide's formula agrees with it only when the group holds every block.
constexpr u32 broadcast_a_lane(const MatrixOp& matrix, const Modifiers& modifiers, u32 lane) {
  if (modifiers.cbsz == 0) return lane;
  const u32 group_lanes = matrix.size << modifiers.cbsz;
  return (lane & ~(group_lanes - 1)) + modifiers.abid * matrix.size + (lane & (matrix.size - 1));
}

// And the lane of B, by BLGP.
constexpr u32 broadcast_b_lane(const Modifiers& modifiers, u32 lane) {
  const u32 pattern = modifiers.blgp;
  if (pattern >= 4) return lane % 16 + 16 * (pattern - 4);
  if (pattern == 3) return (lane + 16) % kMaxWaveSize;
  return pattern == 0 ? lane : lane % 32 + 32 * (pattern - 1);
}

// Each item of a sparse A has two bits in src2. CBSZ and ABID choose among the sets of them that the register holds.
constexpr u32 sparse_index_shift(const MatrixOp& matrix, const Modifiers& modifiers) {
  return modifiers.cbsz % 4 == 0 ? modifiers.abid * factor_items(matrix) % 32 : 0;
}

// The item of B that an item of a sparse A multiplies. `indices` starts at the chosen set.
constexpr u32 sparse_partner(u32 indices, u32 item) { return item / 2 * 4 + (indices >> 2 * item & 3); }

inline constexpr u32 kXf32Mask = 0xFFFF'E000;  // xf32 ignores all but ten bits of the fraction.

// Exact, for any element of at most 32 bits. Bits above the element's are ignored.
f32 element_value(MatrixOp::Element element, u32 bits);

}  // namespace lanewise::isa
