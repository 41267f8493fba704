// Dense matrix instructions. They are encoded, decoded and printed, but have no statement.
#include "isa/table/table.h"

namespace lanewise::isa::table {

void add_mfma(Table& table) {
  const auto mfma = [&](std::string_view name, u32 opcode, u32 result_dwords, u32 factor_dwords) {
    const OperandType result = int_type(32 * result_dwords);
    const OperandType factor = int_type(32 * factor_dwords);
    Row row = table.add(Format::Vop3p, name, opcode, Action::Unsupported);
    row.issue(IssueClass::Mfma).dst(result).sources({factor, factor, result})->implicit_reads = 0;
  };
  mfma("v_mfma_f32_16x16x8_xf32", 0x3E, 4, 2);
  mfma("v_mfma_f32_32x32x4_xf32", 0x3F, 16, 2);
  mfma("v_mfma_f32_32x32x1_2b_f32", 0x40, 32, 1);
  mfma("v_mfma_f32_16x16x1_4b_f32", 0x41, 16, 1);
  mfma("v_mfma_f32_4x4x1_16b_f32", 0x42, 4, 1);
  mfma("v_mfma_f32_32x32x2_f32", 0x44, 16, 1);
  mfma("v_mfma_f32_16x16x4_f32", 0x45, 4, 1);
  mfma("v_mfma_f32_32x32x4_2b_f16", 0x48, 32, 2);
  mfma("v_mfma_f32_16x16x4_4b_f16", 0x49, 16, 2);
  mfma("v_mfma_f32_4x4x4_16b_f16", 0x4A, 4, 2);
  mfma("v_mfma_f32_32x32x8_f16", 0x4C, 16, 2);
  mfma("v_mfma_f32_16x16x16_f16", 0x4D, 4, 2);
  mfma("v_mfma_i32_32x32x4_2b_i8", 0x50, 32, 1);
  mfma("v_mfma_i32_16x16x4_4b_i8", 0x51, 16, 1);
  mfma("v_mfma_i32_4x4x4_16b_i8", 0x52, 4, 1);
  mfma("v_mfma_i32_32x32x16_i8", 0x56, 16, 2);
  mfma("v_mfma_i32_16x16x32_i8", 0x57, 4, 2);
  mfma("v_mfma_f32_32x32x4_2b_bf16", 0x5D, 32, 2);
  mfma("v_mfma_f32_16x16x4_4b_bf16", 0x5E, 16, 2);
  mfma("v_mfma_f32_4x4x4_16b_bf16", 0x5F, 4, 2);
  mfma("v_mfma_f32_32x32x8_bf16", 0x60, 16, 2);
  mfma("v_mfma_f32_16x16x16_bf16", 0x61, 4, 2);
  mfma("v_mfma_f64_16x16x4_f64", 0x6E, 8, 2);
  mfma("v_mfma_f64_4x4x4_4b_f64", 0x6F, 2, 2);
  mfma("v_mfma_f32_16x16x32_bf8_bf8", 0x70, 4, 2);
  mfma("v_mfma_f32_16x16x32_bf8_fp8", 0x71, 4, 2);
  mfma("v_mfma_f32_16x16x32_fp8_bf8", 0x72, 4, 2);
  mfma("v_mfma_f32_16x16x32_fp8_fp8", 0x73, 4, 2);
  mfma("v_mfma_f32_32x32x16_bf8_bf8", 0x74, 16, 2);
  mfma("v_mfma_f32_32x32x16_bf8_fp8", 0x75, 16, 2);
  mfma("v_mfma_f32_32x32x16_fp8_bf8", 0x76, 16, 2);
  mfma("v_mfma_f32_32x32x16_fp8_fp8", 0x77, 16, 2);
}

}  // namespace lanewise::isa::table
