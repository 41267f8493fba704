// Matrix instructions. A row's shape gives its name and its operands; isa/matrix.h says where the elements lie.
#include <fmt/core.h>

#include "isa/matrix.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

using enum MatrixOp::Element;

std::string name_of(const MatrixOp& matrix) {
  static constexpr std::array<std::string_view, 8> kNames = {"f32", "xf32", "f64", "f16", "bf16", "i8", "fp8", "bf8"};
  std::string name = fmt::format("v_{0}_{1}_{2}x{2}x{3}", matrix.sparse ? "smfmac" : "mfma",
                                 matrix.a == I8    ? "i32"
                                 : matrix.a == F64 ? "f64"
                                                   : "f32",
                                 matrix.size, matrix.depth);
  if (matrix.blocks > 1) name += fmt::format("_{}b", matrix.blocks);
  if (matrix.a == Fp8 || matrix.a == Bf8) name += fmt::format("_{}", kNames[static_cast<size_t>(matrix.a)]);
  return fmt::format("{}_{}", name, kNames[static_cast<size_t>(matrix.b)]);
}

void add_row(Table& table, u32 opcode, MatrixOp matrix) {
  using Kind = MatrixOp::Kind;
  matrix.kind = matrix.a == F32 ? Kind::Single : matrix.a == F64 ? Kind::Double : Kind::Xdl;
  const OperandType result = int_type(result_items(matrix) * result_type(matrix).bits);
  const u32 factor_bits = factor_items(matrix) * element_bits(matrix.a);
  Row row = table.add(Format::Vop3p, table.join({name_of(matrix)}), opcode, Action::Matrix);
  row.issue(IssueClass::Mfma).dst(result);
  if (matrix.sparse) {
    row.sources({int_type(factor_bits / 2), int_type(factor_bits), int_type(32)})->reads_dst = true;
  } else {
    row.sources({int_type(factor_bits), int_type(factor_bits), result});
  }
  row->matrix = matrix;
  row->implicit_reads = matrix.a == F32 ? UsesMode : 0;  // EXEC is ignored.
  row->mode_fields = matrix.a == F32 ? kModeDenormF32 & kModeKeepInputs : 0;
}

}  // namespace

void add_mfma(Table& table) {
  const auto dense = [&](u32 opcode, MatrixOp::Element type, u8 size, u8 depth, u8 blocks, u8 passes) {
    add_row(table, opcode, {.a = type, .b = type, .size = size, .depth = depth, .blocks = blocks, .passes = passes});
  };
  dense(0x3E, Xf32, 16, 8, 1, 4);
  dense(0x3F, Xf32, 32, 4, 1, 8);
  dense(0x40, F32, 32, 1, 2, 16);
  dense(0x41, F32, 16, 1, 4, 8);
  dense(0x42, F32, 4, 1, 16, 2);
  dense(0x44, F32, 32, 2, 1, 16);
  dense(0x45, F32, 16, 4, 1, 8);
  dense(0x48, F16, 32, 4, 2, 16);
  dense(0x49, F16, 16, 4, 4, 8);
  dense(0x4A, F16, 4, 4, 16, 2);
  dense(0x4C, F16, 32, 8, 1, 8);
  dense(0x4D, F16, 16, 16, 1, 4);
  dense(0x50, I8, 32, 4, 2, 16);
  dense(0x51, I8, 16, 4, 4, 8);
  dense(0x52, I8, 4, 4, 16, 2);
  dense(0x56, I8, 32, 16, 1, 8);
  dense(0x57, I8, 16, 32, 1, 4);
  dense(0x5D, Bf16, 32, 4, 2, 16);
  dense(0x5E, Bf16, 16, 4, 4, 8);
  dense(0x5F, Bf16, 4, 4, 16, 2);
  dense(0x60, Bf16, 32, 8, 1, 8);
  dense(0x61, Bf16, 16, 16, 1, 4);
  dense(0x6E, F64, 16, 4, 1, 8);
  dense(0x6F, F64, 4, 4, 4, 4);

  // These come in pairs: 16x16, and then 32x32 with half the depth and twice the passes.
  const auto pair = [&](u32 small, u32 large, MatrixOp::Element a, MatrixOp::Element b, u8 depth, bool sparse) {
    add_row(table, small, {.a = a, .b = b, .size = 16, .depth = depth, .passes = 4, .sparse = sparse});
    add_row(table, large, {.a = a, .b = b, .size = 32, .depth = u8(depth / 2), .passes = 8, .sparse = sparse});
  };
  pair(0x62, 0x64, F16, F16, 32, true);
  pair(0x66, 0x68, Bf16, Bf16, 32, true);
  pair(0x6A, 0x6C, I8, I8, 64, true);
  for (u32 types = 0; types < 4; ++types) {
    const MatrixOp::Element a = (types & 2) != 0 ? Fp8 : Bf8;
    const MatrixOp::Element b = (types & 1) != 0 ? Fp8 : Bf8;
    pair(0x70 + types, 0x74 + types, a, b, 32, false);
    pair(0x78 + types, 0x7C + types, a, b, 64, true);
  }
}

}  // namespace lanewise::isa::table
