// Control flow, modes, cross-lane instructions and memory, against results worked out by hand.
#include <gmock/gmock.h>

#include <cfenv>

#include "sim/exec/op.h"
#include "sim/exec/simd/simd.h"
#include "tests/exec/rig.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {
namespace {

using testing::Each;

const Shape kCountingInput = {.input = for_items(1024, [](u32 i) { return 1000 + i; })};

TEST(Table, EveryRowThatClaimsToRunHasAHandler) {
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    const isa::Instruction instruction = {.op = &row, .imm = isa::hwreg(isa::kHwRegMode, 0, 4)};
    EXPECT_EQ(reason_unsupported(instruction, 64).empty(), row.action != isa::Action::Unsupported) << row.name;
  }
}

// The commonest have handlers that do without the statement.
TEST(Table, ScalarHandlersFollowTheirStatements) {
  constexpr std::array<u64, 7> kValues = {0, 1, 0x7FFF'FFFF, 0x8000'0000, 0xFFFF'FFFF, 0x5A00'0000'0000'0001, ~u64{0}};
  Rig rig(64, simd_handlers());
  Wave& wave = rig.wave();
  const auto check = [&](const isa::OpInfo& row, u64 a, u64 b, bool scc) {
    constexpr u64 kOld = 0x1234'5678'9ABC'DEF0;
    wave.set_sgpr_pair(20, a);
    wave.set_sgpr_pair(22, b);
    wave.set_sgpr_pair(24, kOld);
    wave.scc = scc;
    rig.run({.op = &row, .dst = isa::Operand::sgpr(24), .src = {isa::Operand::sgpr(20), isa::Operand::sgpr(22)}},
            false);
    const isa::LaneResult expected = row.statement({.src = {a, b}, .dst = kOld, .flag = scc});
    const u64 written = low_bits(32 * row.dst.dwords());
    EXPECT_EQ(wave.sgpr_pair(24), (expected.value & written) | (kOld & ~written)) << row.name << ' ' << a << ' ' << b;
    EXPECT_EQ(wave.scc, (row.implicit_writes & isa::UsesScc) != 0 ? expected.flag : scc) << row.name;
  };
  u32 rows = 0;
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    if (row.action != isa::Action::Compute || row.is_vector_alu()) continue;
    ++rows;
    for (const u64 a : kValues) {
      for (const u64 b : kValues) {
        for (const bool scc : {false, true}) check(row, a, b, scc);
      }
    }
  }
  EXPECT_GT(rows, 100);
}

class EveryWaveSize : public testing::TestWithParam<u32> {};
INSTANTIATE_TEST_SUITE_P(Sizes, EveryWaveSize, testing::Values(8, 16, 32, 64));

TEST_P(EveryWaveSize, DivergentLoopInPartialWavesAndGroups) {
  expect_lanes(R"(
      s_mov_b64 s[4:5], exec
      v_and_b32 v3, 7, v0
    loop:
      v_cmp_eq_u32 vcc, 0, v3
      s_andn2_b64 exec, exec, vcc
      v_add_u32 v2, v2, v3
      v_add_u32 v3, -1, v3
      s_cbranch_execnz loop
      s_mov_b64 exec, s[4:5])",
               [](u32 i) { return (i % 100 % 8) * (i % 100 % 8 + 1) / 2; },
               {.items = 230, .group = 100, .wave_size = GetParam()});
}

TEST_P(EveryWaveSize, ExecHasNoBitsAboveTheWave) {
  const u32 size = GetParam();
  expect_lanes("s_mov_b64 exec, -1\n s_bcnt1_i32_b64 s4, exec\n v_mov_b32 v2, s4", [&](u32) { return size; },
               {.wave_size = size});
}

TEST_P(EveryWaveSize, BarrierOrdersLdsAcrossWaves) {
  expect_lanes(R"(
      ds_write_b32 v1, v0
      s_waitcnt lgkmcnt(0)
      s_barrier
      v_sub_u32 v3, 508, v1
      ds_read_b32 v2, v3)",
               [](u32 i) { return 127 - i; }, {.items = 128, .group = 128, .wave_size = GetParam()});
}

TEST_P(EveryWaveSize, PrivateMemoryBelongsToOneLane) {
  expect_lanes(R"(
      v_add_u32 v4, 100, v0
      v_add_u32 v5, 200, v0
      scratch_store_dwordx2 off, v[4:5], off offset:8
      v_and_b32 v3, 4, v1
      scratch_load_dword v2, v3, off offset:8)",
               [](u32 i) { return i + (i % 2 == 0 ? 100 : 200); }, {.wave_size = GetParam()});
}

TEST(Control, StatisticsOfAKnownLanePattern) {
  Snippet snippet(R"(
      v_cmp_gt_u32 vcc, 16, v0
      s_and_saveexec_b64 s[4:5], vcc
      s_cbranch_execz done
      v_mov_b32 v2, 1
    done:
      s_or_b64 exec, exec, s[4:5])",
                  {.items = 128, .group = 128});
  snippet.run();
  // The first wave splits and moves on 16 lanes. The second skips the move. Three other vector instructions are full.
  const stats::Execution& counts = snippet.statistics();
  EXPECT_EQ(counts.waves, 2);
  EXPECT_EQ(counts.wave_instructions, 12 + 11);
  EXPECT_EQ(counts.vector_instructions, 7);
  EXPECT_EQ(counts.lane_instructions, 6 * 64 + 16);
  EXPECT_EQ(counts.branches, 2);
  EXPECT_EQ(counts.divergent_branches, 1);
  EXPECT_EQ(counts.instructions[5], (stats::InstructionCounts{2, 128, 1, 48}));
  EXPECT_EQ(counts.instructions[7], (stats::InstructionCounts{1, 16, 0}));
}

TEST(Control, CallsAndReturns) {
  expect_lanes(R"(
      s_branch start
    triple:
      v_mad_u32_u24 v2, v2, 3, v0
      s_setpc_b64 s[30:31]
    start:
      s_call_b64 s[30:31], triple
      s_getpc_b64 s[4:5]
    here:
      s_sub_u32 s4, s4, here - triple
      s_subb_u32 s5, s5, 0
      s_swappc_b64 s[30:31], s[4:5])",
               [](u32 i) { return 4 * i; });
}

TEST(Control, FlagsAsData) {
  expect_lanes("s_cmp_eq_u32 0, 0\n v_add_u32 v2, src_scc, v0\n s_mov_b64 vcc, 4\n v_add_u32 v2, src_vccz, v2",
               [](u32 i) { return i + 1; });
}

TEST(Control, IndexedRegisters) {
  expect_lanes(R"(
      s_set_gpr_idx_on 2, gpr_idx(DST)
      v_add_u32 v10, 5, v0
      s_set_gpr_idx_off
      s_set_gpr_idx_on 8, gpr_idx(SRC0)
      v_mov_b32 v2, v4
      s_set_gpr_idx_off
      s_mov_b32 m0, 3
      s_movreld_b32 s20, 7
      s_movrels_b32 s4, s20
      s_add_u32 s4, s4, s23
      v_add_u32 v2, s4, v2)",
               [](u32 i) { return i + 5 + 14; });
}

TEST(Control, AgprsAreAFileOfTheirOwn) {
  expect_lanes(
      R"(
      global_load_dwordx2 a[0:1], v1, s[10:11]
      v_accvgpr_write_b32 a2, v0
      s_waitcnt vmcnt(0)
      v_accvgpr_read_b32 v3, a1
      v_accvgpr_read_b32 v4, a2
      v_add3_u32 v2, v0, v3, v4)",
      [](u32 i) { return 1001 + 3 * i; }, kCountingInput);
}

TEST(Mode, RoundingFollowsModeAndTheHostGetsItsOwnBack) {
  // 1 + 2^-30, rounded up and then to nearest, differs by one in the last place.
  std::fesetround(FE_UPWARD);
  Snippet snippet(R"(
      v_mov_b32 v3, 0x30800000
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1
      v_add_f32 v4, 1.0, v3
      s_getreg_b32 s4, hwreg(HW_REG_MODE, 0, 8)
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0
      v_add_f32 v5, 1.0, v3
      v_sub_u32 v2, v4, v5
      v_lshl_or_b32 v2, s4, 8, v2)");
  EXPECT_THAT(snippet.run(), Each(0xF101));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(snippet.statistics().setregs, 2);
}

TEST(Mode, DenormalsAreKeptUnlessModeFlushesThem) {
  expect_lanes("v_add_f32 v2, v0, v0", [](u32 i) { return 2 * i; });
  expect_lanes("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\n v_add_f32 v2, v0, v0", [](u32) { return 0; });
}

TEST(CrossLane, ReadAndWriteLane) {
  expect_lanes(R"(
      s_mov_b64 exec, 0xF00
      v_readfirstlane_b32 s4, v1
      v_readlane_b32 s5, v0, 63
      v_writelane_b32 v2, s4, 1
      v_writelane_b32 v2, s5, 40
      s_mov_b64 exec, -1)",
               [](u32 i) { return i == 1    ? 32
                                  : i == 40 ? 63
                                            : 0; });
}

TEST(CrossLane, DppReadsBeforeItWrites) {
  expect_lanes("v_mov_b32 v2, v0\n v_add_u32_dpp v2, v2, v2 row_shr:1 row_mask:0x7",
               [](u32 i) { return i % 16 == 0 || i >= 48 ? i : 2 * i - 1; });
  expect_lanes("v_mov_b32 v2, 9\n v_mov_b32_dpp v2, v0 row_shl:2 bound_ctrl:1",
               [](u32 i) { return i % 16 < 14 ? i + 2 : 0; });
}

TEST(CrossLane, PermutesAndSwizzle) {
  expect_lanes("ds_bpermute_b32 v2, v1, v0 offset:4", [](u32 i) { return (i + 1) % 64; });
  expect_lanes("ds_bpermute_b32 v2, v1, v0 offset:4", [](u32 i) { return i / 8 * 8 + (i + 1) % 8; }, {.wave_size = 8});
  expect_lanes("ds_permute_b32 v2, v1, v0 offset:4", [](u32 i) { return (i + 63) % 64; });
  expect_lanes("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP, 4)", [](u32 i) { return i ^ 4; });
  expect_lanes("v_mov_b32 v3, v1\n v_swap_b32 v2, v3", [](u32 i) { return 4 * i; });
}

TEST(CrossLane, SdwaSelectsAndPreserves) {
  expect_lanes(R"(
      v_mov_b32 v2, 0x11223344
      v_add_u32_sdwa v2, v2, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 src1_sel:DWORD)",
               [](u32 i) { return 0x11220044 | (0x11 + i) << 8; });
}

TEST(Memory, NarrowLoadsExtendAndMerge) {
  const Shape shape = {.input = Words(64, 0x1234'80FE)};
  expect_lanes("global_load_sbyte v2, v1, s[10:11]", [](u32) { return -2; }, shape);
  expect_lanes("global_load_ushort v2, v1, s[10:11] offset:1", [](u32) { return 0x3480; }, shape);
  expect_lanes(
      "v_mov_b32 v2, v0\n global_load_sbyte_d16_hi v2, v1, s[10:11] offset:1", [](u32 i) { return 0xFF80'0000 | i; },
      shape);
}

TEST(Memory, InactiveLanesTouchNothing) {
  expect_lanes(
      R"(
      v_mov_b64 v[4:5], -1
      v_cmpx_gt_u32 vcc, 3, v0
      v_mov_b64 v[4:5], s[10:11]
      global_load_dword v2, v[4:5], off offset:8
      s_mov_b64 exec, -1)",
      [](u32 i) { return i < 3 ? 1002 : 0; }, kCountingInput);
}

TEST(Memory, OneFlatAccessReachesAllThreeSpaces) {
  expect_lanes(R"(
      s_mov_b64 s[4:5], src_shared_base
      s_mov_b64 s[6:7], src_private_base
      v_add_u32 v4, s10, v1
      v_mov_b32 v5, s11
      s_mov_b64 exec, 0x0F
      v_mov_b32 v4, v1
      v_mov_b32 v5, s5
      s_mov_b64 exec, 0xF0
      v_mov_b32 v4, 5
      v_mov_b32 v5, s7
      s_mov_b64 exec, -1
      v_add_u32 v6, 1, v0
      flat_store_dword v[4:5], v6
      ds_read_b32 v7, v1
      scratch_load_ubyte v8, off, off offset:5
      global_load_dword v9, v1, s[10:11]
      s_waitcnt vmcnt(0) lgkmcnt(0)
      v_lshl_or_b32 v2, v8, 8, v7
      v_lshl_or_b32 v2, v9, 16, v2)",
               [](u32 i) {
                 return (i + 1) << (i < 4 ? 0 : i < 8 ? 8 : 16);
               });
}

TEST(Memory, LdsPairsAndRange) {
  expect_lanes(R"(
      v_add_u32 v3, 100, v0
      ds_write2st64_b32 v1, v0, v3 offset1:1
      v_mov_b32 v4, v1
      ds_read2_b32 v[4:5], v4 offset0:64 offset1:65
      s_waitcnt lgkmcnt(0)
      v_lshl_or_b32 v2, v5, 16, v4)",
               [](u32 i) { return (100 + i) | (i == 63 ? 0 : 101 + i) << 16; },
               {.skipped_checks = {CheckKind::Bounds, CheckKind::Uninitialised}});
}

TEST(Memory, AtomicsRunInLaneOrder) {
  const auto sum_below = [](u32 i) { return i * (i - 1) / 2; };
  expect_lanes("ds_add_rtn_u32 v2, v3, v0", sum_below);
  expect_lanes("global_atomic_add v2, v3, v0, s[10:11] sc0", sum_below);
  // Each lane expects its own number, and leaves the next.
  expect_lanes("v_add_u32 v4, 1, v0\n v_mov_b32 v5, v0\n global_atomic_cmpswap v2, v3, v[4:5], s[10:11] sc0",
               [](u32 i) { return i; });
  expect_lanes("v_add_u32 v4, 1, v0\n ds_cmpst_rtn_b32 v2, v3, v0, v4", [](u32 i) { return i; });
  expect_lanes(
      "v_mov_b32 v4, 0x80000000\n global_atomic_add_x2 v[6:7], v3, v[4:5], s[10:11] sc0\n"
      "s_waitcnt vmcnt(0)\n v_mov_b32 v2, v7",
      [](u32 i) { return i / 2; });
}

TEST(Memory, BuffersCheckTheirRangeByDword) {
  expect_lanes(
      R"(
      s_mov_b64 s[12:13], s[10:11]
      s_mov_b32 s14, 40
      buffer_load_dwordx2 v[4:5], v1, s[12:15], 0 offen offset:4
      s_buffer_load_dwordx2 s[4:5], s[12:15], 36
      s_waitcnt vmcnt(0) lgkmcnt(0)
      s_add_u32 s4, s4, s5
      v_add3_u32 v2, v4, v5, s4)",
      [](u32 i) { return 1009 + (i < 9 ? 1001 + i : 0) + (i < 8 ? 1002 + i : 0); }, kCountingInput);
}

}  // namespace
}  // namespace lanewise::exec
