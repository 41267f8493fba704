// The checks on single instructions. tests/checks has whole kernels, and engine_test.cpp the missing waits.
#include <gmock/gmock.h>

#include "sim/exec/functional.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct Case {
  std::string body;
  std::string finding;  // A part of the message, or empty if there must be none.
};

void expect_findings(const std::vector<Case>& cases, CheckKinds skipped, u32 items = 64) {
  for (const auto& [body, finding] : cases) {
    Snippet snippet(body, {.items = items, .group = items, .skipped_checks = skipped});
    const std::string functional = error_from([&] { run_functional(Launch(snippet.program(), snippet.request())); });
    const std::string stepped = error_from([&] { run_stepped(Launch(snippet.program(), snippet.request())); });
    for (const std::string& error : {functional, stepped}) {
      EXPECT_EQ(error.empty(), finding.empty()) << body << "\n" << error;
      EXPECT_THAT(error, HasSubstr(finding)) << body;
    }
  }
}

const std::string kWait = "\n s_waitcnt vmcnt(0) lgkmcnt(0)\n";
const std::string kFirstLanes = "s_mov_b64 exec, 15\n v_mov_b32 v4, 1\n s_mov_b64 exec, -1\n";

TEST(UninitialisedCheck, FollowsBitsThroughArithmetic) {
  expect_findings({{"v_add_u32 v2, v7, v0", "from v7"},
                   {"v_mov_b32 v2, s20", "from s20"},
                   {"v_accvgpr_read_b32 v2, a1", "from a1"},
                   {"v_cndmask_b32 v2, 0, v0, vcc", "from vcc_lo"},
                   {"v_add_u32 v3, v7, v0\n v_mov_b32 v2, 0", ""},
                   {"v_xor_b32 v2, v7, v7", ""},
                   {"v_and_b32 v2, 0xf0, v7", "from v7"},
                   {"v_cndmask_b32 v2, 0, 2.0, vcc", "from vcc_lo"},
                   {"v_xor_b32 v2, v7, v8", "from v7"},
                   {"v_and_b32 v2, 0, v7", ""},
                   {"v_lshlrev_b32 v2, 1, v7", "from v7"},
                   {"v_lshlrev_b32 v3, 16, v7\n v_add_u32 v3, v3, v0\n v_and_b32 v2, 0xffff, v3", ""},
                   {"v_mul_f32 v2, 0, v7", "from v7"},
                   {"v_mov_b32 v4, 0\n v_mad_u64_u32 v[2:3], vcc, v0, v0, v[4:5]", ""},
                   {"v_mov_b32 v5, 0\n v_mad_u64_u32 v[2:3], vcc, v0, v0, v[4:5]", "from v4"},
                   {"v_pk_add_f32 v[2:3], v[0:1], v[4:5] op_sel:[0,1]", "from v5"},
                   {kFirstLanes + "v_cmp_gt_u32 vcc, 4, v0\n v_cndmask_b32 v2, 0, v4, vcc", ""},
                   {kFirstLanes + "v_cmp_gt_u32 vcc, 5, v0\n v_cndmask_b32 v2, 0, v4, vcc", "work-item (4, 0, 0)"}},
                  {CheckKind::Hazards});
}

TEST(UninitialisedCheck, ReportsWhatSteersAWave) {
  const std::string done = "\n done: v_mov_b32 v2, 0";
  expect_findings({{"s_cbranch_scc1 done" + done, "from SCC"},
                   {"s_cmp_eq_u32 s20, 12345\n s_cbranch_scc1 done" + done, "branches on it"},
                   {"s_or_b32 s20, s20, 1\n s_cbranch_scc1 done" + done, ""},
                   {"v_cmp_eq_u32 vcc, 77, v7\n s_cbranch_vccz done" + done, "from v7"},
                   {"v_cmpx_lt_f32 vcc, 1.0, v7" + done, "which work-items run"},
                   {kFirstLanes + "v_cmp_eq_u32 vcc, 1, v4\n s_and_saveexec_b64 s[4:5], vcc" + done, "(4, 0, 0)"},
                   {kFirstLanes +
                        "v_cmp_eq_u32 vcc, 1, v4\n s_and_b64 s[4:5], vcc, 15\n s_and_saveexec_b64 s[4:5], s[4:5]\n"
                        "s_mov_b64 exec, s[4:5]" +
                        done,
                    ""},
                   {"global_load_dword v2, v7, s[10:11]", "makes an address of it"},
                   {"ds_write_addtid_b32 v0" + done, "from m0"}},
                  {CheckKind::Hazards});
}

TEST(UninitialisedCheck, FollowsValuesAcrossLanesAndThroughMemory) {
  const std::string spill =
      "v_writelane_b32 v4, s2, 3\n scratch_store_dword off, v4, off offset:8\n"
      "scratch_load_dword v5, off, off offset:8" +
      kWait;
  const std::string half = "global_load_short_d16_hi v4, v1, s[10:11]" + kWait;
  const std::string mfma = "v_mfma_f32_4x4x1_16b_f32 v[8:11], v4, v0, 0\n v_mov_b32 v2, 0\n";
  expect_findings({{spill + "v_readlane_b32 s4, v5, 3\n v_mov_b32 v2, s4", ""},
                   {spill + "v_readlane_b32 s4, v5, 2\n v_mov_b32 v2, s4", "from v4"},
                   {half + "v_lshrrev_b32 v2, 16, v4", ""},
                   {half + "v_mov_b32 v2, v4", "from v4"},
                   {"v_mov_b32_dpp v2, v0 row_shr:1 bound_ctrl:0", ""},
                   {"v_mov_b32_dpp v2, v0 row_shl:1", "work-item (15, 0, 0)"},
                   {kFirstLanes + "v_and_b32 v3, 12, v1\n ds_bpermute_b32 v2, v3, v4", ""},
                   {kFirstLanes + "v_and_b32 v3, 28, v1\n ds_bpermute_b32 v2, v3, v4", "work-item (4, 0, 0)"},
                   {kFirstLanes + mfma + "s_mov_b64 exec, 15\n v_mov_b32 v2, v11", ""},
                   {kFirstLanes + mfma + "s_mov_b64 exec, 31\n v_mov_b32 v2, v11", "work-item (4, 0, 0)"},
                   {"ds_write_b16 v1, v0 offset:3\n ds_read_u16 v2, v1 offset:3", ""},
                   {"ds_write_b16 v1, v0 offset:3\n ds_read_u16 v2, v1 offset:2", "LDS address 0x2,"},
                   {"ds_write_b32 v1, v7\n ds_read_b32 v2, v1", "from v7"},
                   {"v_mov_b32 v2, 0\n global_store_dwordx2 v1, v[2:3], s[10:11]", "from v3"},
                   {"v_mov_b32 v2, 0\n global_store_dwordx4 v1, v[0:3], s[10:11]", ""}},
                  {CheckKind::Hazards});
}

TEST(HazardCheck, CountsWaitStatesOnThePathTaken) {
  const std::string address = "v_readfirstlane_b32 s4, v0\n";
  const std::string use = "v_readlane_b32 s5, v0, s4";
  const std::string mfma = "v_mfma_f32_32x32x2_f32 v[4:19], v0, v0, 0\n s_nop 15\n";
  expect_findings({{address + "s_nop 2\n" + use, "3 of the 4 wait states"},
                   {address + "s_nop 3\n" + use, ""},
                   {"s_cmp_eq_u32 0, 0\n" + address + "s_cbranch_scc1 over\n s_nop 2\n over: " + use, "add s_nop 2"},
                   {"s_cmp_eq_u32 0, 1\n" + address + "s_cbranch_scc1 over\n s_nop 2\n over: " + use, ""},
                   {"v_mov_b32 v3, 1\n s_nop 0\n v_mov_b32_dpp v2, v3 row_shr:1", "DPP or MFMA reads a VGPR"},
                   {mfma + "s_nop 0\n v_mov_b32 v2, v4", "17 of the 18"},
                   {mfma + "s_nop 1\n v_mov_b32 v2, v4", ""},
                   {"s_mov_b32 m0, 0\n global_load_lds_dword v1, s[10:11]", "M0 is used"},
                   {"global_store_dwordx4 v1, v[4:7], s[10:11]\n v_mov_b32 v5, 0", "wide store's data"},
                   {"global_store_dwordx4 v1, v[4:7], s[10:11]\n ds_read_b32 v5, v1", ""}},
                  {CheckKind::Uninitialised});
}

TEST(BoundsCheck, SeesEveryWayToMemory) {
  const std::string buffer = "s_mov_b64 s[12:13], s[10:11]\n s_mov_b32 s15, 0x20000\n s_mov_b32 s4, 16132\n";
  const std::string flat = "s_mov_b64 s[4:5], src_shared_base\n v_mov_b32 v5, s5\n v_mov_b32 v4, v1\n";
  expect_findings(
      {{buffer + "s_mov_b32 s14, 252\n buffer_load_dword v2, v1, s[12:15], s4 offen", ""},
       {buffer + "s_mov_b32 s14, 256\n buffer_load_dword v2, v1, s[12:15], s4 offen", "(63, 0, 0) [bounds]"},
       {flat + "flat_store_dword v[4:5], v0 offset:256", ""},
       {flat + "flat_store_dword v[4:5], v0 offset:257", "LDS address 0x1fd"},
       {"ds_read2_b32 v[2:3], v1 offset1:65", "LDS address 0x200"},
       {"scratch_store_short off, v0, off offset:62", ""},
       {"scratch_store_short off, v0, off offset:63", "private address 0x3f"}},
      {CheckKind::Uninitialised, CheckKind::Hazards});
}

TEST(BoundsCheck, ReportsAWidenedLoadOnlyIfItsExcessIsUsed) {
  const auto finding = [](const std::string& use, u32 bytes) {
    Snippet snippet("s_load_dwordx4 s[4:7], s[10:11], 0" + kWait + use, {.skipped_checks = {}});
    snippet.memory().set_used_bytes(snippet.input_address(), bytes);
    return error_from([&] { snippet.run(); });
  };
  EXPECT_EQ(finding("v_mov_b32 v2, s6", 12), "");
  EXPECT_EQ(finding("s_and_b32 s7, s7, 0xff\n v_mov_b32 v2, s7", 13), "");
  EXPECT_THAT(finding("v_mov_b32 v2, s7", 15), AllOf(HasSubstr("15 bytes from the start"), HasSubstr("[bounds]")));
  EXPECT_THAT(finding("v_mov_b32 v2, s4", 8), HasSubstr("scalar load of 16 bytes"));
}

TEST(RaceCheck, DoesNotDependOnWhichWaveRunsFirst) {
  const auto by_waves = [](const std::string& first, const std::string& second) {
    return "v_readfirstlane_b32 s4, v0\n s_cmp_eq_u32 s4, 0\n s_cbranch_scc0 other\n" + first +
           "\n s_branch done\n other: " + second + "\n done:";
  };
  const std::string read = "ds_read_b32 v2, v3";
  const std::string write = "ds_write_b32 v3, v3";
  const std::string add = "ds_add_u32 v3, v0";
  const std::string change = write + "\n v_mov_b32 v4, 1\n ds_write_b32 v3, v4\n" + write;
  const std::string poll =
      "again: " + read + kWait + "v_cmp_eq_u32 vcc, 0, v2\n s_cbranch_vccnz again\n" + read + " offset:4";
  const std::string flag = "v_mov_b32 v4, 1\n ds_write_b32 v3, v4\n";
  std::vector<Case> cases;
  const auto add_both = [&](const std::string& first, const std::string& second, const std::string& finding) {
    cases.insert(cases.end(), {{by_waves(first, second), finding}, {by_waves(second, first), finding}});
  };
  add_both(read, write, "LDS race");
  add_both(read, add, "LDS race");
  add_both(write, add, "LDS race");
  add_both(write, change, "LDS race");
  add_both(write, write + "\n" + read, "");
  add_both(write + " offset:4\n" + flag, poll, "");
  add_both(flag + write + " offset:4", poll, "LDS address 0x4");
  expect_findings(cases, {CheckKind::Uninitialised, CheckKind::Hazards}, 128);
}

TEST(BarrierCheck, TellsAReturnFromASkippedBarrier) {
  const std::string half = "v_cmp_gt_u32 vcc, 32, v0\n s_and_saveexec_b64 s[4:5], vcc\n s_barrier\n";
  const std::string rejoin = "s_mov_b64 exec, s[4:5]\n";
  expect_findings({{half, ""},
                   {half + rejoin + "s_endpgm", ""},
                   {half + rejoin, "goes on to the store"},
                   {half + rejoin + "s_barrier", "goes on to the barrier"},
                   {half + rejoin + "ds_read_b32 v2, v1", "goes on to use LDS"},
                   {"s_mov_b64 s[4:5], exec\n s_mov_b64 exec, 0\n s_barrier\n" + rejoin + "s_barrier", ""}},
                  {CheckKind::Uninitialised}, 100);
}

TEST(WithoutChecks, OnlyAStackOverrunThatLeavesMappedMemoryFaults) {
  const auto fault_at = [](u32 address) {
    Snippet snippet("s_mov_b32 s4, " + std::to_string(address) + "\n scratch_store_dword off, v0, s4");
    LaunchRequest request = snippet.request();
    request.check = false;
    return error_from([&] { run_functional(Launch(snippet.program(), request)); });
  };
  EXPECT_EQ(fault_at(4156), "");
  EXPECT_THAT(fault_at(4160), HasSubstr("private address 0x1040"));
}

}  // namespace
}  // namespace lanewise::exec
