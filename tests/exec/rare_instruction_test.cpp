// The instructions that compilers seldom or never emit, against results worked out by hand.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/exec/functional.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;

const Shape kCountingInput = {.input = for_items(1024, [](u32 i) { return 1000 + i; })};

// A resource for the input, in s[12:15].
std::string buffer(u32 records, u32 options = 0, u32 stride = 0, bool swizzled = false) {
  return fmt::format("s_mov_b32 s12, s10\n s_or_b32 s13, s11, {}\n s_mov_b32 s14, {}\n s_mov_b32 s15, {}\n",
                     stride << 16 | u32{swizzled} << 31, records, options);
}

constexpr u32 kAddLane = 1 << 23;
const std::string kWait = "\n s_waitcnt vmcnt(0) lgkmcnt(0)\n";

std::string error_of(const std::string& body) {
  return error_from([&] { Snippet(body).run(); });
}

TEST(Buffers, AnIndexIsCheckedAgainstTheRecordsAndAnOffsetAgainstBytes) {
  expect_lanes(
      buffer(5, 0, 8) + "buffer_load_dword v2, v0, s[12:15], 0 idxen offset:12",
      [](u32 i) { return i < 5 ? 1003 + 2 * i : 0; }, kCountingInput);
  expect_lanes(
      buffer(20, 0, 8) + "buffer_load_dword v2, v1, s[12:15], 4 offen", [](u32 i) { return i < 5 ? 1001 + i : 0; },
      kCountingInput);
}

TEST(Buffers, SwizzlingInterleavesRecordsByDword) {
  // Records of 16 bytes, in groups of 8: dword d of record i is word (i / 8 * 4 + d) * 8 + i % 8.
  expect_lanes(
      buffer(64, 0, 16, true) + "v_mov_b32 v4, v0\n buffer_load_dwordx2 v[4:5], v4, s[12:15], 0 idxen offset:4" +
          kWait + "v_lshl_or_b32 v2, v5, 16, v4",
      [](u32 i) { return (1008 + i / 8 * 32 + i % 8) * 0x10001 + (8 << 16); }, kCountingInput);
  // As older GPUs lay out private memory.
  expect_lanes(buffer(0, kAddLane | 3 << 21, 0, true) + "buffer_store_dwordx2 v[0:1], off, s[12:15], 0 offset:4\n" +
                   "global_load_dword v2, v1, s[10:11] offset:512",
               [](u32 i) { return 4 * i; });
}

TEST(Buffers, TypedLoadsConvert) {
  const auto load = [](const std::string& form, const std::string& format, u32 word, u32 result) {
    return Snippet(buffer(4) + fmt::format("tbuffer_load_format_{}, off, s[12:15], 0 format:[BUF_DATA_FORMAT_{}]{}"
                                           "v_mov_b32 v2, v{}",
                                           form, format, kWait, result),
                   {.input = {word}})
        .run()[0];
  };
  EXPECT_EQ(load("xyzw v[4:7]", "8_8_8_8,BUF_NUM_FORMAT_SINT", 0xFE00'0000, 7), -2U);
  EXPECT_EQ(load("xyz v[4:6]", "16_16,BUF_NUM_FORMAT_UINT", ~0U, 6), 0);
  EXPECT_EQ(load("d16_xy v4", "8_8,BUF_NUM_FORMAT_SNORM", 0x7F80, 4), 0x3C00'BC00);
  EXPECT_EQ(load("x v4", "32_32,BUF_NUM_FORMAT_UINT", 7, 4), 0);  // Half of the element is out of range.
  EXPECT_THAT(error_of(buffer(4) + "tbuffer_load_format_x v2, off, s[12:15], 0 format:[BUF_NUM_FORMAT_FLOAT]"),
              HasSubstr("format:[BUF_NUM_FORMAT_FLOAT] has no meaning"));
}

TEST(Buffers, FormattedAccessesTakeTheirFormatFromTheResource) {
  constexpr u32 kBytePairs = 3 << 15 | 4 << 12;  // 8_8, unsigned integers.
  constexpr u32 kYXOne = 5 | 4 << 3 | 1 << 6;
  expect_lanes(buffer(32, kBytePairs | kYXOne, 2) + R"(
      v_mov_b32 v4, v0
      v_mov_b32 v5, 300
      buffer_store_format_xy v[4:5], v0, s[12:15], 0 idxen
      buffer_load_ushort v3, v0, s[12:15], 0 idxen
      buffer_load_format_xyz v[6:8], v0, s[12:15], 0 idxen
      buffer_load_format_d16_hi_x v3, v0, s[12:15], 0 idxen
      s_waitcnt vmcnt(0)
      v_lshl_or_b32 v2, v8, 31, v3)",
               [](u32 i) { return 1U << 31 | (i < 32 ? i << 16 | i << 8 | 255 : 0); });
}

TEST(LoadsToLds, EachLaneFillsTheDwordAtM0PlusItsNumber) {
  const auto through = [](const std::string& load) {
    return "s_mov_b32 m0, 16\n" + load + kWait + "ds_read_b32 v2, v1 offset:20";
  };
  expect_lanes(through("global_load_lds_dword v1, s[10:11] offset:4"), [](u32 i) { return 1001 + i; }, kCountingInput);
  expect_lanes(
      through("global_load_lds_sbyte v1, s[10:11] offset:4"), [](u32 i) { return sign_extend(1001 + i, 8); },
      kCountingInput);
  expect_lanes(through("scratch_store_dword off, v0, off offset:4\n scratch_load_lds_dword off, off offset:4"),
               [](u32 i) { return i; }, {.items = 16, .group = 16, .wave_size = 16});
  expect_lanes(
      "ds_write_b32 v1, v1 offset:20" + kWait + buffer(40) +
          through("buffer_load_dword v1, s[12:15], 0 offen offset:4 lds"),
      [](u32 i) { return i < 9 ? 1001 + i : 0; }, kCountingInput);
  expect_lanes(buffer(0, kAddLane, 4) + "s_mov_b32 m0, 16\n ds_write_b32 v1, v0 offset:16" + kWait +
                   "buffer_store_lds_dword s[12:15], 0 lds\n global_load_dword v2, v1, s[10:11]",
               [](u32 i) { return i; });
}

TEST(LoadsToLds, TheCheckWantsAWaitForVmcnt) {
  const std::string loads = "global_load_lds_dword v1, s[10:11]\n global_load_lds_dword v1, s[10:11] offset:256\n";
  EXPECT_THAT(error_of(loads + "s_waitcnt lgkmcnt(0)\n ds_read_b32 v2, v1"),
              AllOf(HasSubstr("uses LDS byte 0x0 before the load"), HasSubstr("vmcnt(1)")));
  EXPECT_EQ(error_of(loads + "s_waitcnt vmcnt(1)\n ds_read_b32 v2, v1"), "");
  EXPECT_THAT(error_of(loads + "s_waitcnt vmcnt(1)\n ds_read2_b32 v[2:3], v1 offset1:1"), HasSubstr("vmcnt(0)"));
}

TEST(Lds, AddressesFromM0) {
  expect_lanes("s_mov_b32 m0, 8\n ds_write_addtid_b32 v0 offset:4\n ds_read_addtid_b32 v2 offset:8",
               [](u32 i) { return i < 63 ? i + 1 : 0; });
  expect_lanes(R"(
      s_mov_b32 m0, 8
      ds_append v3 offset:4
      s_mov_b64 exec, 0x70
      ds_consume v2 offset:4
      s_mov_b64 exec, -1
      ds_read_b32 v4, v5 offset:12
      s_waitcnt lgkmcnt(0)
      v_lshl_or_b32 v2, v4, 8, v2)",
               [](u32 i) { return 61 << 8 | (i >= 4 && i < 7 ? 64 : 0); });
}

TEST(Lds, Exchanges) {
  expect_lanes(R"(
      ds_write2st64_b32 v1, v0, v1 offset1:1
      v_mov_b32 v4, 7
      v_mov_b32 v5, 9
      ds_wrxchg2st64_rtn_b32 v[4:5], v1, v5, v4 offset1:1
      ds_read_b32 v6, v1 offset:256
      s_waitcnt lgkmcnt(0)
      v_add3_u32 v2, v4, v5, v6)",
               [](u32 i) { return 5 * i + 7; });
  expect_lanes(R"(
      v_lshlrev_b32 v3, 3, v0
      ds_write_b64 v3, v[0:1]
      v_mov_b32 v4, 100
      v_mov_b32 v5, 0x80000200
      ds_condxchg32_rtn_b64 v[6:7], v3, v[4:5] offset:5
      ds_read_b64 v[8:9], v3
      s_waitcnt lgkmcnt(0)
      v_add3_u32 v2, v7, v8, v9)",
               [](u32 i) { return 5 * i + 0x200; });
}

TEST(Lds, FloatAtomicsFollowModeHereAndNowhereElse) {
  const auto add_twice = [](u32 denormals, const std::string& base) {
    return fmt::format(
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), {}\n s_mov_b64 s[4:5], {}\n v_add_u32 v4, s4, v1\n"
        "v_mov_b32 v5, s5\n flat_atomic_add_f32 v[4:5], v0\n flat_atomic_add_f32 v2, v[4:5], v0 sc0",
        denormals, base);
  };
  expect_lanes(add_twice(3, "src_shared_base"), [](u32 i) { return i; });
  expect_lanes(add_twice(1, "src_shared_base"), [](u32) { return 0; });
  expect_lanes(add_twice(3, "s[10:11]"), [](u32) { return 0; });
}

TEST(ScalarMemory, StoresAndAtomics) {
  const std::string show = kWait + "s_dcache_wb\n s_dcache_discard s[10:11], 0\n s_atc_probe 7, s[10:11], 0\n" +
                           "global_load_dword v2, v1, s[10:11]";
  expect_lanes(
      "s_mov_b64 s[4:5], 7\n s_store_dwordx2 s[4:5], s[10:11], 8" + show,
      [](u32 i) { return i == 2   ? 7
                         : i == 3 ? 0
                                  : 1000 + i; }, kCountingInput);
  expect_lanes(
      buffer(12) + "s_mov_b64 s[4:5], 7\n s_buffer_store_dwordx2 s[4:5], s[12:15], 8\n" +
          "s_buffer_atomic_add s4, s[12:15], 4\n s_buffer_atomic_add s4, s[12:15], 12" + show,
      [](u32 i) { return i == 1   ? 1008
                         : i == 2 ? 7
                                  : 1000 + i; }, kCountingInput);
  expect_lanes(
      "s_mov_b32 s4, 2\n s_scratch_load_dword s5, s[10:11], s4 offset:4" + kWait +
          "s_scratch_store_dword s5, s[10:11], s4" + show,
      [](u32 i) { return i == 32 ? 1033 : 1000 + i; }, kCountingInput);
  expect_lanes(
      "s_mov_b32 s4, 5\n s_mov_b32 s5, 1001\n s_atomic_cmpswap s[4:5], s[10:11], 4 glc" + show + kWait +
          "v_add_u32 v2, s4, v2",
      [](u32 i) { return 1001 + (i == 1 ? 5 : 1000 + i); }, kCountingInput);
  expect_lanes("s_mov_b64 s[4:5], 0x80000000\n s_atomic_add_x2 s[4:5], s[10:11], 0 glc" + kWait + "v_mov_b32 v2, s5",
               [](u32 i) { return i / 128; }, {.items = 256});
  EXPECT_THAT(error_of("s_atomic_add s4, s[10:11], 0 glc\n v_mov_b32 v2, s4"), HasSubstr("missing wait"));
  EXPECT_THAT(error_of("s_store_dword s4, s[20:21], 0"), HasSubstr("store of 4 bytes at unmapped address"));
}

TEST(Control, ForksRunBothSidesAndJoin) {
  // The stack starts at s0, so the inner fork's level is s[4:7].
  Snippet snippet(R"(
      s_getreg_b32 s20, hwreg(HW_REG_MODE, 29, 3)
      v_cmp_gt_u32 vcc, 16, v0
      s_cbranch_i_fork vcc, low
      v_mov_b32 v2, 1
      s_branch outer_join
    low:
      s_getreg_b32 s21, hwreg(HW_REG_MODE, 29, 3)
      s_getpc_b64 s[22:23]
    here:
      s_add_u32 s22, s22, inner_join - here
      v_cmp_gt_u32 vcc, 12, v0
      s_mov_b64 s[24:25], exec
      s_cbranch_g_fork vcc, s[22:23]
      v_mov_b32 v2, 2
    inner_join:
      s_cbranch_join s21
      s_mov_b64 exec, s[24:25]
      v_add_u32 v2, 10, v2
    outer_join:
      s_cbranch_join s20
      s_mov_b64 exec, -1)");
  EXPECT_EQ(snippet.run(), for_items(64, [](u32 i) { return i < 12 ? 10 : i < 16 ? 12 : 1; }));
  EXPECT_EQ(snippet.statistics().divergent_branches, 2);
  EXPECT_THAT(error_of("s_mov_b32 s4, 1\n s_cbranch_join s4"), HasSubstr("no fork to join"));
}

TEST(Control, VskipSkipsOnlyVectorInstructions) {
  expect_lanes(R"(
      s_setvskip 4, 2
      v_mov_b32 v2, 100
      global_load_dword v2, v[4:5], off
      s_mov_b32 s4, 1
      s_setvskip 4, 1
      v_add_u32 v2, s4, v2
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1
      v_mov_b32 v2, 100
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0)",
               [](u32) { return 1; });
}

TEST(Control, MessagesAndTraps) {
  EXPECT_EQ(error_of("s_sendmsg sendmsg(MSG_INTERRUPT)\n s_trap 3"), "");
  EXPECT_THAT(error_of("s_sendmsghalt sendmsg(MSG_INTERRUPT)"), HasSubstr("the wave halted"));
  EXPECT_THAT(error_of("s_sendmsg sendmsg(MSG_SAVEWAVE)"), HasSubstr("for the graphics pipeline or a trap handler"));
  EXPECT_THAT(error_of("s_trap 2"), AllOf(HasSubstr("snippet.s:7"), HasSubstr("the kernel trapped")));
}

// Every group adds one to a counter, the later groups after a delay, and then reads it.
std::string count_groups(const std::string& before_reading) {
  return R"(
      s_mov_b32 s4, s2
    delay:
      s_sleep 1
      s_sub_u32 s4, s4, 1
      s_cbranch_scc0 delay
      s_mov_b32 s4, 1
      s_atomic_add s4, s[10:11], 0
      s_waitcnt lgkmcnt(0)
      )" +
         before_reading + "\n global_load_dword v2, v3, s[10:11] sc1";
}

// A wave that waits runs the instruction again and again, so the two ways of running count differently.
void expect_all_groups_counted(const std::string& body) {
  for (const bool stepped : {false, true}) {
    Snippet snippet(body, {.items = 256});
    const Launch launch(snippet.program(), snippet.request());
    stepped ? run_stepped(launch) : run_functional(launch, {.resident_groups = 4, .max_wave_instructions = 100000});
    EXPECT_THAT(snippet.output(), Each(4)) << body;
  }
}

TEST(WaveSync, ABarrierHoldsWavesOfDifferentGroups) {
  const std::string start =
      "v_mov_b32 v4, 3\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc0 started\n ds_gws_init v4 offset:2 gds\n started:";
  expect_all_groups_counted(start + count_groups("s_mov_b32 m0, 0x10000\n ds_gws_barrier v4 offset:1 gds"));
}

TEST(WaveSync, SemaphoresCountAndRelease) {
  for (const char* release : {"v_mov_b32 v4, 3\n ds_gws_sema_br v4 gds", "ds_gws_sema_release_all gds",
                              "ds_gws_sema_v gds\n ds_gws_sema_v gds\n ds_gws_sema_v gds"}) {
    expect_all_groups_counted(count_groups(fmt::format(
        "s_cmp_eq_u32 s2, 3\n s_cbranch_scc0 wait\n {}\n s_branch go\n wait: ds_gws_sema_p gds\n go:", release)));
  }
}

TEST(Arithmetic, QuadSumsOfDifferences) {
  // The reference's zero bytes do not count, so sum i is |byte i of the window - 1| + |byte i + 1 - 16|.
  expect_lanes(R"(
      v_mov_b32 v4, 0x08060402
      v_mov_b32 v5, 10
      v_mov_b32 v3, 0x1001
      v_mov_b32 v6, -1
      v_mov_b32 v9, v0
      v_mqsad_u32_u8 v[10:13], v[4:5], v3, v[6:9] clamp
      v_add3_u32 v2, v10, v11, v13)",
               [](u32 i) { return ~0U + (3 + 10) + (i + 7 + 6); });
}

TEST(Loading, NamesEveryUnsupportedInstructionAtOnceWithItsReason) {
  EXPECT_THAT(
      error_of("s_rfe_b64 s[0:1]\n v_screen_partition_4se_b32 v0, v0\n s_sethalt 1\n s_mov_b32 ttmp3, 0\n"
               "s_mov_b32 s0, src_pops_exiting_wave_id\n .long 0xBEFF7F00"),
      AllOf(HasSubstr("`s_rfe_b64 s[0:1]`: it is for a trap handler"), HasSubstr("v0, v0`: it needs the graphics"),
            HasSubstr("`s_sethalt 1`: it needs a debugger"), HasSubstr("`s_mov_b32 ttmp3, 0`: ttmp registers"),
            HasSubstr("wave_id`: src_pops"), HasSubstr("SOP1 opcode 0x7f")));
}

}  // namespace
}  // namespace lanewise::exec
