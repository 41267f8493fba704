// What rows claim about themselves, which the backend and the executor rely on.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "isa/cross_lane.h"
#include "isa/error.h"
#include "isa/print.h"
#include "isa/registers.h"
#include "isa/semantics.h"
#include "tests/isa/edge_values.h"
#include "tests/isa/llvm_mc.h"

namespace lanewise::isa {
namespace {

// Calls `check` with random inputs for each row that has a statement.
void for_each_statement(const std::function<bool(const Instruction&, LaneInputs)>& check) {
  EdgeValues values;
  const auto value = [&](OperandType type) {
    const u32 bits = type.element_bits();
    if (!type.is_float()) return values.any() % 2 == 0 ? values.any() : values.any() % 3;
    return type.is_packed() ? values.next(bits) << bits | values.next(bits) : values.next(bits);
  };
  for (const OpInfo& op : all_opcodes()) {
    if (op.statement == nullptr) continue;
    for (u32 trial = 0; trial < 200; ++trial) {
      LaneInputs inputs = {{value(op.src[0]), value(op.src[1]), value(op.src[2])}, value(op.dst), trial % 2 == 0};
      inputs.mode = values.any() & 0x3FF;
      if (check({.op = &op, .modifiers = default_modifiers(&op)}, inputs)) continue;
      ADD_FAILURE() << fmt::format("{} {:#x} {:#x} {:#x}", op.name, inputs.src[0], inputs.src[1], inputs.src[2]);
      break;
    }
  }
}

bool same(LaneResult a, LaneResult b) { return a.value == b.value && a.flag == b.flag; }

TEST(Table, CommutedRowsGiveTheSameResult) {
  for_each_statement([](Instruction instruction, LaneInputs inputs) {
    const LaneResult straight = evaluate(instruction, inputs);
    instruction.op = commuted(instruction.op);
    std::swap(inputs.src[0], inputs.src[1]);
    return instruction.op == nullptr || same(straight, evaluate(instruction, inputs));
  });
  EXPECT_EQ(commuted("v_subrev_f32"_op), "v_sub_f32"_op);
  EXPECT_EQ(commuted("v_cmpx_nle_f64"_op), "v_cmpx_nge_f64"_op);
  EXPECT_EQ(commuted("v_lshlrev_b32"_op), nullptr);
}

TEST(Table, OnlyTheListedModeFieldsMatter) {
  for_each_statement([](const Instruction& instruction, LaneInputs inputs) {
    const LaneResult before = evaluate(instruction, inputs);
    inputs.mode ^= 0xFF & ~instruction.op->mode_fields;
    return same(before, evaluate(instruction, inputs));
  });
  EXPECT_EQ("v_fma_f32"_op->mode_fields, kModeRoundF32 | kModeDenormF32);
  EXPECT_EQ("v_pk_add_f16"_op->mode_fields, kModeRoundF64 | kModeDenormF64);
  EXPECT_EQ("v_rcp_f32"_op->mode_fields, 0);
}

TEST(Table, OnlyRowsThatRoundDependOnTheHost) {
  for_each_statement([](const Instruction& instruction, LaneInputs inputs) {
    const LaneResult expected = evaluate(instruction, inputs);
    HostRounding host;
    host.set(inputs.flag ? Rounding::Up : Rounding::Down);
    host.prepare(instruction.op, inputs.mode);
    return same(expected, apply_lane(instruction, inputs));
  });
}

TEST(Table, OnlyMergingRowsReadTheDestinationAndResultsFitIt) {
  for_each_statement([](const Instruction& instruction, LaneInputs inputs) {
    const LaneResult before = evaluate(instruction, inputs);
    if (instruction.op->dst.dwords() == 1 && before.value >> 32 != 0) return false;
    inputs.dst = ~inputs.dst;
    return merges_into_dst(instruction) || same(before, evaluate(instruction, inputs));
  });
}

TEST(Table, MemoryRowsMatchTheirNames) {
  const std::map<std::string_view, u32> sizes = {{"byte", 1},     {"short", 2},    {"dword", 4},    {"dwordx2", 8},
                                                 {"dwordx3", 12}, {"dwordx4", 16}, {"dwordx8", 32}, {"dwordx16", 64}};
  for (const OpInfo& op : all_opcodes()) {
    if (op.action != Action::Memory || op.memory.kind == MemoryOp::Kind::Atomic || op.memory.components != 0) continue;
    const auto has = [&](std::string_view part) { return op.name.find(part) != std::string_view::npos; };
    const std::string_view stem = op.name.substr(0, op.name.find("_d16"));
    const std::string_view type = stem.substr(stem.rfind('_') + 1);
    u32 bytes = op.format == Format::Ds ? std::stoi(std::string(type.substr(1))) / 8 : 0;
    for (const auto& [name, size] : sizes) bytes = type.ends_with(name) ? size : bytes;
    const auto d16 = has("d16_hi") ? MemoryOp::D16::High : has("d16") ? MemoryOp::D16::Low : MemoryOp::D16::No;
    EXPECT_EQ(op.memory.bytes, bytes) << op.name;
    EXPECT_EQ(op.memory.kind == MemoryOp::Kind::Load, has("load") || has("read")) << op.name;
    EXPECT_EQ(op.memory.sign_extends, has("sbyte") || has("sshort") || has("read_i")) << op.name;
    EXPECT_EQ(op.memory.d16, d16) << op.name;
    EXPECT_EQ(op.memory.pair_stride, has("2st64") ? 64 * bytes : has("read2") || has("write2") ? bytes : 0) << op.name;
  }
}

TEST(Table, AnUnknownNameIsAnError) {
  EXPECT_EQ(find_opcode("v_mad_f32"), nullptr);
  EXPECT_THROW(opcode_named("v_mad_f32"), Error);
}

TEST(Registers, ListsWhatIsReadAndWritten) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"v_addc_co_u32 v0, vcc, 1, v2, vcc", "v2 vcc exec -> v0 vcc"},
      {"v_fmac_f64 v[0:1], s[2:3], v[4:5]", "s[2:3] v[4:5] v[0:1] exec -> v[0:1]"},
      {"v_div_fmas_f32 v0, v1, v2, v3", "v1 v2 v3 vcc exec -> v0"},
      {"v_cmpx_eq_u32 vcc, 0, v1", "v1 exec -> vcc exec"},
      {"v_readlane_b32 s0, v1, m0", "v1 m0 -> s0"},
      {"v_swap_b32 v0, v1", "v1 v0 exec -> v0 v1"},
      {"v_mov_b32_dpp v0, v1 row_shr:1", "v1 v0 exec -> v0"},
      {"v_accvgpr_write_b32 a3, v1", "v1 exec -> a3"},
      {"s_and_saveexec_b64 s[0:1], vcc", "vcc exec -> s[0:1] exec"},
      {"s_cbranch_vccz 1", "vcc ->"},
      {"s_load_dwordx8 s[8:15], s[2:3], s4", "s[2:3] s4 -> s[8:15]"},
      {"global_load_dwordx3 v[4:6], v1, s[2:3]", "v1 s[2:3] exec -> v[4:6]"},
      {"global_atomic_cmpswap v[0:1], v[2:3], off", "v[0:1] v[2:3] exec ->"},
      {"ds_read_u16_d16_hi v0, v1", "v1 v0 exec -> v0"},
      {"buffer_load_dword v1, s[4:7], s1 offen lds", "v1 s[4:7] s1 exec m0 ->"},
      {"global_load_lds_dword v[0:1], off", "v[0:1] exec m0 ->"},
      {"tbuffer_load_format_d16_xyz v[0:1], v[2:3], s[4:7], 0 idxen offen", "v[2:3] s[4:7] v[0:1] exec -> v[0:1]"},
      {"s_atomic_cmpswap s[4:5], s[2:3], 0 glc", "s[2:3] s[4:5] -> s4"},
      {"v_cvt_pk_fp8_f32 v0, v1, v2", "v1 v2 v0 exec -> v0"},
      {"v_mfma_f32_16x16x4_f32 a[0:3], v0, a4, 0", "v0 a4 -> a[0:3]"},
      {"v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v6", "v[0:1] v[2:5] v6 a[0:3] -> a[0:3]"},
      {"buffer_store_dword v0, v[2:3], s[4:7], s1 idxen offen", "v[2:3] v0 s[4:7] s1 exec ->"},
  };
  std::vector<std::string> lines;
  for (const auto& [line, expected] : cases) lines.push_back(line);
  const std::vector<Instruction> instructions = parse(lines);
  const auto name = [](const RegisterRange& range) { return register_name({range.file, range.first}, range.count); };
  for (size_t index = 0; index < cases.size(); ++index) {
    std::string text;
    for (const RegisterRange& range : registers_read(instructions[index])) text += name(range) + ' ';
    text += "->";
    for (const RegisterRange& range : registers_written(instructions[index])) text += ' ' + name(range);
    EXPECT_EQ(text, cases[index].second) << lines[index];
  }
}

TEST(CrossLane, DppControlsPickTheirLanes) {
  const auto sources = [](const std::string& control) {
    const u32 code = parse({"v_mov_b32_dpp v0, v1 " + control})[0].modifiers.dpp_ctrl;
    std::vector<int> lanes;
    for (const u32 lane : {0, 17, 46, 63}) lanes.push_back(static_cast<int>(dpp_source_lane(code, lane).value_or(-1)));
    return lanes;
  };
  EXPECT_EQ(sources("quad_perm:[3,0,0,1]"), (std::vector{3, 16, 44, 61}));
  EXPECT_EQ(sources("row_shl:2"), (std::vector{2, 19, -1, -1}));
  EXPECT_EQ(sources("row_shr:2"), (std::vector{-1, -1, 44, 61}));
  EXPECT_EQ(sources("row_ror:2"), (std::vector{14, 31, 44, 61}));
  EXPECT_EQ(sources("wave_shl:1"), (std::vector{1, 18, 47, -1}));
  EXPECT_EQ(sources("wave_ror:1"), (std::vector{63, 16, 45, 62}));
  EXPECT_EQ(sources("row_half_mirror"), (std::vector{7, 22, 41, 56}));
  EXPECT_EQ(sources("row_bcast:15"), (std::vector{-1, 15, 31, 47}));
  EXPECT_EQ(sources("row_bcast:31"), (std::vector{-1, -1, 31, 31}));
  EXPECT_EQ(sources("row_newbcast:5"), (std::vector{5, 21, 37, 53}));
  EXPECT_TRUE(dpp_lane_enabled(0b0100, 0b1000, 46));
  EXPECT_FALSE(dpp_lane_enabled(0b1000, 0b1111, 46));
}

TEST(CrossLane, SwizzlesPickTheirLanes) {
  const auto source = [](const std::string& offset, u32 lane) {
    return swizzle_source_lane(parse({"ds_swizzle_b32 v0, v1 offset:" + offset})[0].imm, lane);
  };
  EXPECT_EQ(source("swizzle(SWAP,16)", 35), 51);
  EXPECT_EQ(source("swizzle(REVERSE,8)", 9), 14);
  EXPECT_EQ(source("swizzle(BROADCAST,8,3)", 46), 43);
  EXPECT_EQ(source("swizzle(QUAD_PERM,1,2,3,0)", 7), 4);
  EXPECT_EQ(source("0xC020", 63), 32);
  EXPECT_EQ(source("0xE000", 1), 16);
}

}  // namespace
}  // namespace lanewise::isa
