// The mechanisms that the comparison with hardware called for, against counts worked out by hand.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "sim/core/coalescer.h"
#include "sim/memory/warm_set.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using stats::Stall;

constexpr Cycles kL1Hit = 112;
constexpr Cycles kL2Hit = 241;

std::string times(u32 count, std::string_view body) { return fmt::format(".rept {}\n{}\n.endr\n", count, body); }

// One SIMD, where all work-groups arrive at once.
stats::Timing on_one_simd(std::vector<std::string> settings, std::string_view body, Shape shape = {}) {
  settings.insert(settings.end(), {"gpu.xcds=1", "gpu.cus_per_xcd=1", "cu.simds=1", "dispatch.group_cycles=0",
                                   "dispatch.wave_cycles=0"});
  return Rig(machine(settings)).run(body, shape);
}

// From the issue of the access at `pc` to that of the instruction after its wait.
Cycles access_to_use(const stats::Timing& timing, exec::Pc pc) {
  return 4 + timing.instructions[pc + 1].stalls.total();
}

TEST(VectorL1, HoldsAHitBehindAnotherWavesMiss) {
  // The first wave's load misses everywhere, and takes 866 cycles. The second wave's hit follows it by 40.
  const std::string body = kLoadBuffer + R"(
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    s_barrier
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz 1f
    global_load_dword v2, v1, s[4:5] offset:1024
    s_endpgm
  1:
    s_nop 3
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0))";
  EXPECT_EQ(access_to_use(on_one_simd({"vector_l1.in_order=false"}, body, {1, 128}), 10), kL1Hit);
  EXPECT_NEAR(access_to_use(on_one_simd({}, body, {1, 128}), 10), 866 + 4 - 40, 4);
}

TEST(VectorL1, KeepsOnlyLinesThatAreWrittenWhole) {
  const auto reload = [](u32 lane_shift) {
    return Rig().run(kLoadBuffer + fmt::format(R"(
      v_lshlrev_b32 v1, {}, v0
      global_store_dword v1, v0, s[4:5]
      s_waitcnt vmcnt(0)
      global_load_dword v2, v3, s[4:5]
      s_waitcnt vmcnt(0))",
                                               lane_shift));
  };
  EXPECT_EQ(access_to_use(reload(2), 5), kL1Hit);
  EXPECT_EQ(access_to_use(reload(3), 5), round_up(kL2Hit, 4));
}

// The cycles that each of a long row of hits takes. `address` sets v1, for 64 lanes unless it changes EXEC.
Cycles cycles_a_hit(std::string_view access, const std::string& address,
                    const std::vector<std::string>& settings = {}) {
  const auto cycles = [&](u32 count) {
    const std::string body =
        fmt::format("{}{}\n{}\n s_waitcnt vmcnt(0)\n", kLoadBuffer, address, access) + times(count, access);
    return Rig(machine(settings)).run(body).cycles;
  };
  return (cycles(40) - cycles(20)) / 20;
}

constexpr std::string_view kDword = "global_load_dword v2, v1, s[4:5]";
constexpr std::string_view kFourDwords = "global_load_dwordx4 v[4:7], v1, s[4:5]";

std::string strided(u32 bytes) { return fmt::format("v_mul_u32_u24 v1, {}, v0", bytes); }

TEST(VectorL1, MergesAQuadThatSpansUpTo64Bytes) {
  EXPECT_EQ(cycles_a_hit(kDword, strided(0)), 4);
  EXPECT_EQ(cycles_a_hit(kDword, strided(4)), 4);
  EXPECT_EQ(cycles_a_hit(kDword, strided(20)), 10);  // A cycle for each line.
  EXPECT_EQ(cycles_a_hit(kDword, strided(24)), 16 * 3);
  EXPECT_EQ(cycles_a_hit(kDword, strided(20) + "\n v_sub_u32 v1, 1260, v1"), 10);
  EXPECT_EQ(cycles_a_hit(kDword, "v_lshrrev_b32 v1, 2, v0\n v_lshlrev_b32 v1, 9, v1"), 16);
}

TEST(VectorL1, TakesThreeCyclesForEachLineThatAQuadWantsFromOneBank) {
  EXPECT_EQ(cycles_a_hit(kDword, strided(64)), 16 * 3);
  EXPECT_EQ(cycles_a_hit(kDword, strided(128)), 64);  // A cycle for each line is longer.
  EXPECT_EQ(cycles_a_hit(kDword, strided(256)), 16 * 2 * 3);
  EXPECT_EQ(cycles_a_hit(kDword, strided(512)), 16 * 4 * 3);
  EXPECT_EQ(cycles_a_hit(kDword, "v_and_b32 v1, 1, v0\n v_lshlrev_b32 v1, 9, v1"), 16 * 2 * 3);
}

TEST(VectorL1, ChargesConflictsOnlyToActiveLanes) {
  for (const u32 lanes : {2, 15, 16, 17, 18, 64}) {
    const std::string address = strided(512) + fmt::format("\n v_cmpx_gt_u32 vcc, {}, v0", lanes);
    const u32 alone_in_quad = lanes % 4 == 1 ? 1 : 0;
    EXPECT_NEAR(cycles_a_hit(kDword, address), (lanes - alone_in_quad) * 3, 1) << lanes;
  }
}

TEST(VectorL1, HalvesItsBandwidthForLanesThatAreNotConsecutive) {
  const auto rows_of = [](u32 lanes) {
    return fmt::format("v_and_b32 v1, {}, v0\n v_lshlrev_b32 v1, 4, v1", lanes - 1);
  };
  EXPECT_EQ(cycles_a_hit(kFourDwords, rows_of(64)), 1024 / 128);
  EXPECT_EQ(cycles_a_hit(kFourDwords, rows_of(16)), 1024 / 128);
  EXPECT_EQ(cycles_a_hit(kFourDwords, rows_of(8)), 1024 / 64);
  EXPECT_EQ(cycles_a_hit(kFourDwords, rows_of(1)), 1024 / 64);
  EXPECT_EQ(cycles_a_hit(kFourDwords, rows_of(1), {"vector_l1.scattered_bandwidth_share=1"}), 1024 / 128);
}

TEST(VectorL1, LooksUpAFormattedElementOnce) {
  const std::string address = strided(512) + "\n s_mov_b32 s6, 65536\n s_mov_b32 s7, 0x27fac";
  EXPECT_EQ(
      cycles_a_hit("tbuffer_load_format_xyzw v[4:7], v1, s[4:7], 0 format:[BUF_DATA_FORMAT_8_8_8_8] offen", address),
      16 * 4 * 3);
}

TEST(VectorL1, LooksUpEachPieceAndTellsDistantLanesApart) {
  const core::Coalescer coalescer(machine());
  exec::Access access = {
      .line_count = 2, .bytes = 8, .piece_bytes = 4, .lanes = 3, .lane_addresses = {0, u64{1} << 32}};
  EXPECT_EQ(coalescer.time(access).cycles, 2 * 3);
  access.bytes *= 4;  // As four dwords of a stack are.
  EXPECT_EQ(coalescer.time(access).cycles, 4 * 2 * 3);
}

TEST(VectorL1, CountsWhatTheOrderOfLanesAdds) {
  const auto added = [](std::string_view load, std::string_view address) {
    return Rig().run(fmt::format("{}{}\n{}", kLoadBuffer, address, load)).instructions.at(3).scatter_cycles;
  };
  EXPECT_EQ(added(kDword, strided(4)), 0);
  EXPECT_EQ(added(kDword, strided(32)), 16 * 3 - 16);
  EXPECT_EQ(added(kDword, strided(128)), 0);
  EXPECT_EQ(added(kFourDwords, strided(0)), 1024 / 64 - 1024 / 128);
}

TEST(L2, RunsAtomicsOnDistinctWordsSideBySide) {
  constexpr std::string_view kAdd = "global_atomic_add v1, v0, s[4:5]";
  const std::string half_a_wave = "\n v_cmpx_gt_u32 vcc, 32, v0";
  EXPECT_EQ(cycles_a_hit(kAdd, strided(0) + half_a_wave), 32);
  EXPECT_EQ(cycles_a_hit(kAdd, strided(4) + half_a_wave), 4);  // As fast as the wave can issue them.
  EXPECT_EQ(cycles_a_hit(kAdd, strided(4) + half_a_wave + "\n v_cmpx_ne_u32 vcc, 9, v0"), 4);
  EXPECT_EQ(cycles_a_hit(kAdd, strided(4) + half_a_wave + "\n v_min_u32 v1, 80, v1"), 12);  // Lanes 20 to 31 collide.
}

TEST(L2, AnswersAnAtomicAfterATripAcrossTheFabric) {
  const std::string atomic = "global_atomic_add v2, v1, v0, s[4:5] sc0\n s_waitcnt vmcnt(0)\n";
  EXPECT_EQ(access_to_use(Rig().run(kLoadBuffer + atomic + atomic, {1, 1}), 4), round_up(Cycles{494}, 4));
}

TEST(WarmSet, MissesOnlyWhenItMustDisplace) {
  memory::WarmSet set(4, 2);
  std::string seen;
  for (const u32 key : {0, 2, 1, 0, 4, 0, 2, 1, 3}) seen += set.misses(key) ? 'm' : '.';
  EXPECT_EQ(seen, "....m.m..");
}

TEST(Tlb, SlowsAccessesBeyondItsReach) {
  const auto waiting = [](u32 entries) {
    const std::string lap = "v_mov_b32 v1, 0\n" + times(32, R"(
      global_load_dword v2, v1, s[4:5] sc1
      s_waitcnt vmcnt(0)
      v_add_u32 v1, 4096, v1)");
    Rig rig(machine({fmt::format("tlb.entries={}", entries), "tlb.page_bytes=4KiB", "tlb.miss_cycles=100"}));
    const isa::CodeObject code = assemble(kLoadBuffer + lap);
    rig.run(code);
    return rig.run(code).stalls()[Stall::WaitVmem];
  };
  EXPECT_EQ(waiting(64), waiting(0));
  EXPECT_EQ(waiting(16) - waiting(0), 32 * 100);
}

TEST(InstructionCache, MissesOnEachLineOfALoopThatDoesNotFit) {
  // Three laps of 17 lines. The first line is not looked up on entry, and the next 8 find empty ways.
  const std::string body =
      "1:" + times(512, "s_nop 0") + "s_add_u32 s8, s8, 1\n s_cmp_lt_u32 s8, 3\n s_cbranch_scc1 1b";
  EXPECT_EQ(on_one_simd({"instruction_cache.size_bytes=1KiB"}, body).stalls()[Stall::Fetch], (3 * 17 - 9) * 128);
  EXPECT_EQ(on_one_simd({"instruction_cache.size_bytes=4KiB"}, body).stalls()[Stall::Fetch], 0);
}

TEST(MatrixPipe, RunsBesideTheVectorAluExceptInDoublePrecision) {
  const auto cycles_a_round = [](std::string_view matrix, u32 moves) {
    const std::string round = std::string(matrix) + "\n" + times(moves, "v_mov_b32 v4, 0");
    return (on_one_simd({}, times(11, round)).cycles - on_one_simd({}, round).cycles) / 10;
  };
  constexpr std::string_view kHalf = "v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], v[16:31]";
  EXPECT_EQ(cycles_a_round(kHalf, 0), 32);
  EXPECT_EQ(cycles_a_round(kHalf, 6), 32);
  EXPECT_EQ(cycles_a_round(kHalf, 8), 8 + 8 * 4);
  EXPECT_EQ(cycles_a_round("v_mfma_f64_16x16x4_f64 v[16:23], v[0:1], v[2:3], v[16:23]", 6), 32 + 6 * 4);
}

TEST(Priority, PutsAYoungerWaveFirst) {
  // After the barrier both waves want the ALU in every turn, and the loser waits for all of the winner's 20 moves.
  const auto second_waves_wait = [](u32 first, u32 second) {
    const std::string work = "s_barrier\n" + times(20, "v_mov_b32 v1, 0");
    const std::string body =
        fmt::format("v_cmp_gt_u32 vcc, 64, v0\n s_cbranch_vccnz 1f\n s_setprio {}\n{} s_endpgm\n1: s_setprio {}\n{}",
                    second, work, first, work);
    return on_one_simd({}, body, {1, 128}).instructions[4].stalls[Stall::ValuBusy];
  };
  EXPECT_EQ(second_waves_wait(0, 0), 80);
  EXPECT_EQ(second_waves_wait(0, 1), 0);
  EXPECT_EQ(second_waves_wait(1, 2), 0);
  EXPECT_EQ(second_waves_wait(3, 2), 80);
}

TEST(Host, TakesALeastTimeForALaunchAndWakesOnlyAfterWork) {
  Rig rig(
      machine({"gpu.clock_mhz=1000", "host.launch_ns=640", "host.launch_interval_ns=1920", "host.synchronize_ns=500"}));
  EXPECT_EQ(rig.gpu.wake_host(), 0);
  EXPECT_LT(rig.run("s_nop 0").cycles, 100);
  EXPECT_EQ(rig.gpu.now(), 1920);
  const Cycles long_kernel = rig.run("s_sleep 100").cycles;
  EXPECT_EQ(rig.gpu.now(), 1920 + 640 + long_kernel);
  EXPECT_EQ(rig.gpu.wake_host(), rig.gpu.now() + 500);
  EXPECT_EQ(rig.gpu.wake_host(), rig.gpu.now());
  rig.gpu.copy_from_device(4);
  EXPECT_EQ(rig.gpu.wake_host(), rig.gpu.now());
}

}  // namespace
}  // namespace lanewise::timing_test
