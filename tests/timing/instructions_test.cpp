// Instructions that reach memory or other waves in unusual ways, on the timed model.
#include <gmock/gmock.h>

#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using stats::Stall;
using testing::Each;

TEST(TimedInstructions, WaveSyncOrdersScalarAtomicsOfDifferentUnits) {
  Rig rig;
  rig.run(kLoadBuffer + R"(
      v_mov_b32 v2, 7
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc0 1f
      ds_gws_init v2 gds
    1:
      s_mov_b32 s6, s2
    2:
      s_sleep 20
      s_sub_u32 s6, s6, 1
      s_cbranch_scc0 2b
      s_mov_b32 s6, 1
      s_atomic_add s6, s[4:5], 0 glc
      s_waitcnt lgkmcnt(0)
      s_sendmsg sendmsg(MSG_INTERRUPT)
      ds_gws_barrier v2 gds
      s_load_dword s7, s[4:5], 0 glc
      s_waitcnt lgkmcnt(0)
      s_lshl_b32 s6, s6, 2
      s_store_dword s7, s[4:5], s6 offset:4)",
          {.groups = 8});
  EXPECT_THAT(rig.words(9), Each(8));
}

TEST(TimedInstructions, ALoadIntoLdsCountsOnVmcntAlone) {
  Rig rig;
  const stats::Timing timing = rig.run(kLoadBuffer + R"(
      v_lshlrev_b32 v1, 2, v0
      global_load_lds_dword v1, s[4:5]
      s_waitcnt lgkmcnt(0)
      s_waitcnt vmcnt(0))",
                                       {.lds_bytes = 256});
  EXPECT_EQ(timing.instructions[3].lines, 2);
  EXPECT_EQ(timing.instructions[4].stalls.total(), timing.instructions[4].stalls[Stall::Issued]);
  EXPECT_GT(timing.instructions[5].stalls[Stall::WaitVmem], 100);
}

TEST(TimedInstructions, SkippedAccessesTouchNoLine) {
  const stats::Timing timing =
      Rig().run(kLoadBuffer + "s_setvskip 1, 0\n global_load_dword v1, v0, s[4:5]\n ds_read_b32 v2, v0");
  EXPECT_EQ(timing.instructions[3].lines, 0);
  EXPECT_EQ(timing.instructions[4].lds_cycles, 0);
}

}  // namespace
}  // namespace lanewise::timing_test
