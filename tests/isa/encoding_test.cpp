#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "isa/constants.h"
#include "isa/decode.h"
#include "isa/encode.h"
#include "isa/error.h"
#include "isa/print.h"
#include "tests/isa/edge_values.h"
#include "tests/isa/llvm_mc.h"
#include "tests/isa/random_instructions.h"

namespace lanewise::isa {
namespace {

using ::testing::HasSubstr;

std::vector<u8> bytes_of(const Instruction& instruction) {
  std::vector<u8> bytes;
  encode(instruction, bytes);
  return bytes;
}

std::string decode_error(std::initializer_list<u32> words) {
  try {
    decode({reinterpret_cast<const u8*>(words.begin()), 4 * words.size()});
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::BadInput);
    return error.what();
  }
  return "no error";
}

TEST(Encoding, EveryRowAgreesWithLlvmInEveryForm) {
  const std::vector<Instruction> instructions = random_instructions(16);
  std::vector<std::string> texts;
  std::vector<std::vector<u8>> codes;
  for (const Instruction& instruction : instructions) {
    texts.push_back(print(instruction));
    codes.push_back(bytes_of(instruction));
  }
  const std::vector<McLine> assembled = llvm_assemble(texts);
  const std::vector<McLine> disassembled = llvm_disassemble(codes);

  std::set<Opcode> failed;  // One report for each row is enough.
  for (size_t index = 0; index < instructions.size(); ++index) {
    const auto expect = [&](bool holds, const char* what, const std::string& theirs) {
      if (!holds && failed.insert(instructions[index].op).second) {
        ADD_FAILURE() << what << ": " << texts[index] << "  LLVM: " << theirs;
      }
    };
    const Decoded decoded = decode(codes[index]);
    expect(assembled[index].bytes == codes[index], "encode", assembled[index].text);
    expect(disassembled[index].text == texts[index], "print", disassembled[index].text);
    expect(decoded.instruction == instructions[index] && decoded.bytes == codes[index].size(), "decode", "");
  }
}

TEST(Encoding, RefusesWhatLlvmRefuses) {
  constexpr auto kV = Operand::vgpr;
  constexpr auto kS = Operand::sgpr;
  const Operand vcc = kS(kVcc);
  const Operand literal = Operand::literal(1000);
  const std::vector<std::pair<Instruction, std::string>> cases = {
      {{.op = "v_fma_f32"_op, .dst = kV(0), .src = {kS(0), kS(1), kV(0)}}, "constant bus"},
      {{.op = "v_cndmask_b32"_op, .dst = kV(0), .src = {kS(0), kV(1), vcc}}, "constant bus"},
      {{.op = "v_cndmask_b32"_op, .dst = kV(0), .src = {literal, kV(1), vcc}}, "constant bus"},
      {{.op = "v_div_fmas_f32"_op, .dst = kV(0), .src = {kS(0), kV(1), kV(2)}}, "constant bus"},
      {{.op = "v_fmaak_f32"_op, .dst = kV(0), .src = {kS(0), kV(1), literal}}, "constant bus"},
      {{.op = "v_writelane_b32"_op, .dst = kV(0), .src = {kS(0), kS(1)}}, "constant bus"},
      {{.op = "v_lshlrev_b64"_op, .dst = kV(0), .src = {kS(0), kS(0)}}, "constant bus"},
      {{.op = "v_fma_f32"_op, .dst = kV(0), .src = {literal, kV(1), kV(0)}}, "src0 cannot be a literal"},
      {{.op = "v_add_f32"_op, .dst = kV(0), .src = {kV(1), kS(0)}}, "src1 cannot be an SGPR"},
      {{.op = "v_add_f32"_op, .dst = kV(0), .src = {kV(1), kV(2)}, .modifiers = {.neg = 1}}, "modifier"},
      {{.op = "v_cmp_eq_u32"_op, .dst = kS(0), .src = {kV(1), kV(2)}}, "must write VCC"},
      {{.op = "v_add_co_u32"_op, .dst = kV(0), .sdst = kS(0), .src = {kV(1), kV(2)}}, "sdst must be VCC"},
      {{.op = "v_add_f64"_op, .dst = kV(1), .src = {kV(2), kV(4)}}, "dst must start on a multiple of 2"},
      {{.op = "v_mov_b32"_op, .dst = kV(256), .src = {kV(2)}}, "dst does not exist"},
      {{.op = "s_add_u32"_op, .dst = kS(0), .src = {literal, Operand::literal(2000)}}, "two different literals"},
      {{.op = "s_load_dwordx4"_op, .dst = kS(2), .src = {kS(0)}}, "multiple of 4"},
      {{.op = "s_load_dwordx4"_op, .dst = kS(100), .src = {kS(0)}}, "dst does not exist"},
      {{.op = "s_load_dword"_op, .dst = kS(2), .src = {kS(0)}, .imm = 1 << 20}, "not between"},
      {{.op = "global_load_dword"_op, .dst = kV(0), .src = {kV(2)}, .imm = 4096}, "not between -4096 and 4095"},
      {{.op = "flat_load_dword"_op, .dst = kV(0), .src = {kV(2)}, .imm = -4}, "not between 0 and 4095"},
      {{.op = "global_atomic_add"_op, .dst = kV(0), .src = {kV(2), kV(4)}}, "dst cannot be a VGPR"},
      {{.op = "ds_read_b32"_op, .dst = kV(0), .src = {kV(2)}, .imm = 65536}, "not between"},
  };
  std::vector<std::string> texts;
  for (const auto& [instruction, reason] : cases) {
    texts.push_back(print(instruction));
    EXPECT_THAT(why_illegal(instruction), HasSubstr(reason)) << texts.back();
    EXPECT_THROW(encode(instruction), Error);
  }
  for (const McLine& line : llvm_assemble(texts)) EXPECT_TRUE(line.bytes.empty()) << line.text;
}

TEST(Encoding, RefusesABranchThatIsTooFar) {
  EXPECT_EQ(why_illegal({.op = "s_branch"_op, .imm = -32768}), "");
  EXPECT_THAT(why_illegal({.op = "s_branch"_op, .imm = 32768}), HasSubstr("not between"));
}

TEST(Decoding, NamesWhatItCannotRead) {
  EXPECT_EQ(decode_error({0xD3B70000, 0x12345678}),
            "unsupported instruction: VOP3P opcode 0x37, words D3B70000 12345678");
  EXPECT_THAT(decode_error({0xFFFFFFFF}), HasSubstr("FFFFFFFF is in no instruction format"));
  EXPECT_THAT(decode_error({0x7E0002FF}), HasSubstr("v_mov_b32 (VOP1 opcode 0x1, words 7E0002FF): the code ends"));
  EXPECT_THAT(decode_error({0xD86D0000, 0}), HasSubstr("gfx942 has no GDS"));
  EXPECT_THAT(decode_error({0xD86C0000, 0x100}), HasSubstr("reserved or unsupported"));
  EXPECT_THAT(decode_error({0xDC5C8000, 0xFE7F0000}), HasSubstr("dst does not exist"));  // v[254:257].
  EXPECT_THAT(decode_error({}), HasSubstr("ends inside"));
}

TEST(Decoding, DamagedCodeIsRefusedOrReadFaithfully) {
  auto random = repeatable_random();
  u32 accepted = 0;
  for (const Instruction& instruction : random_instructions(2)) {
    std::vector<u8> code = bytes_of(instruction);
    code[random() % code.size()] ^= 1 << random() % 8;
    Instruction read;
    try {
      read = decode(code).instruction;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), Error::Kind::BadInput) << error.what();
      continue;
    }
    ++accepted;
    EXPECT_TRUE(decode(bytes_of(read)).instruction == read) << print(read);
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Decoding, ReadsTheLongFormsOfInstructionsWithoutOperands) {
  for (const McLine& line : llvm_assemble({"v_nop_e64", "v_nop_sdwa", "v_nop_dpp row_shr:1", "v_clrexcp_e64"})) {
    const Instruction instruction = decode(line.bytes).instruction;
    EXPECT_EQ(print(instruction), line.text);
    EXPECT_EQ(bytes_of(instruction), line.bytes) << line.text;
  }
}

TEST(Printing, TakesLabelsAndExpressions) {
  EXPECT_EQ(print({.op = "s_cbranch_execz"_op, .imm = 3}, {.label = ".LBB0_2"}), "s_cbranch_execz .LBB0_2");
  const Instruction add = {
      .op = "s_add_u32"_op, .dst = Operand::sgpr(4), .src = {Operand::sgpr(4), Operand::literal(0)}};
  EXPECT_EQ(print(add, {.literal = "table@rel32@lo+4"}), "s_add_u32 s4, s4, table@rel32@lo+4");
}

TEST(Printing, ShowsOnlyTheLowHalfOfA16BitLiteral) {
  const Instruction sub = {
      .op = "v_sub_u16"_op, .dst = Operand::vgpr(3), .src = {Operand::literal(0xFFFF8000), Operand::vgpr(0)}};
  EXPECT_EQ(print(sub), llvm_disassemble({bytes_of(sub)})[0].text);
}

TEST(Constants, PickTheOperandThatLlvmPicks) {
  const std::vector<std::pair<std::string, u64>> cases = {
      {"v_mov_b32 v0, 64", 64},
      {"v_mov_b32 v0, 65", 65},
      {"v_mov_b32 v0, -16", 0xFFFFFFF0},
      {"v_mov_b32 v0, -17", 0xFFFFFFEF},
      {"v_mov_b32 v0, 0xc0800000", 0xC0800000},
      {"v_mov_b32 v0, 0x80000000", 0x80000000},
      {"v_rcp_f32 v0, 0x3e22f983", 0x3E22F983},
      {"v_rcp_f16 v0, 0x3118", 0x3118},
      {"v_rcp_f16 v0, -2.0", 0xC000},
      {"v_rcp_f16 v0, 3.0", 0x4200},
      {"v_add_u16 v0, -1, v0", 0xFFFF},
      {"v_add_u16 v0, 0x3c00, v0", 0x3C00},
      {"v_rcp_f64 v[0:1], 0.5", 0x3FE0000000000000},
      {"v_rcp_f64 v[0:1], 3.0", 0x4008000000000000},
      {"v_rcp_f64 v[0:1], 0x3fc45f306dc9c882", 0x3FC45F306DC9C882},
      {"s_mov_b64 s[0:1], -1", ~u64{0}},
      {"s_mov_b64 s[0:1], 0xffffffff", 0xFFFFFFFF},
      {"s_mov_b64 s[0:1], 0x3f800000", 0x3F800000},
      {"s_ashr_i64 s[0:1], -100, 1", static_cast<u64>(-100)},
      {"v_pk_add_f16 v0, 0x3c00, v0", 0x3C00},
      {"v_pk_add_u16 v0, 0xffffffff, v0", 0xFFFFFFFF},
      {"v_pk_add_f32 v[0:1], 2.0, v[0:1]", 0x40000000},
  };
  std::vector<std::string> lines;
  for (const auto& [line, bits] : cases) lines.push_back(line);
  const std::vector<Instruction> instructions = parse(lines);
  for (size_t index = 0; index < cases.size(); ++index) {
    const Operand theirs = instructions[index].src[0];
    const OperandType type = instructions[index].op->src[0];
    EXPECT_TRUE(constant_operand(cases[index].second, type) == theirs) << lines[index];
    EXPECT_EQ(constant_value(theirs, type), cases[index].second) << lines[index];
  }
}

TEST(Constants, RefuseWhatNoOperandReads) {
  EXPECT_FALSE(constant_operand(0x3FB999999999999A, "v_add_f64"_op->src[0]));
  EXPECT_FALSE(constant_operand(u64{1} << 32, "s_mov_b64"_op->src[0]));
  EXPECT_FALSE(constant_operand(-100, "s_mov_b64"_op->src[0]));
  EXPECT_FALSE(constant_operand(0x80000000, "s_ashr_i64"_op->src[0]));
  EXPECT_FALSE(inline_constant(0x3C003C00, "v_pk_add_f16"_op->src[0]));
}

TEST(Constants, WaitCountsPackAsInLlvm) {
  const std::vector<Instruction> waits = parse({"s_waitcnt vmcnt(37) lgkmcnt(3)", "s_waitcnt expcnt(1)"});
  EXPECT_EQ(pack_waitcnt({.vm = 37, .lgkm = 3}), waits[0].imm);
  EXPECT_EQ(pack_waitcnt({.vm = 64, .exp = 1, .lgkm = 99}), waits[1].imm);
  EXPECT_TRUE(unpack_waitcnt(waits[0].imm) == (Waitcnt{.vm = 37, .lgkm = 3}));
}

}  // namespace
}  // namespace lanewise::isa
