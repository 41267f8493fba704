// Short sequences whose cycle counts can be worked out by hand. Those in the suite Mi300a claim to match hardware.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using stats::Level;
using stats::Stall;

constexpr Cycles kEmptyKernel = 64 + 4;  // Dispatch and s_endpgm.

std::string times(u32 count, std::string_view body) { return fmt::format(".rept {}\n{}\n.endr\n", count, body); }

std::string loop(u32 count, std::string_view body) {
  return fmt::format("s_mov_b32 s8, 0\n1:\n{}\ns_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, {}\ns_cbranch_scc1 1b\n", body,
                     count);
}

// From the issue of the load at `pc` to that of the instruction after its wait.
Cycles load_to_use(const stats::Timing& timing, exec::Pc pc) { return 4 + timing.instructions[pc + 1].stalls.total(); }

TEST(Mi300a, IssuesOneInstructionOfAWaveEveryFourCycles) {
  EXPECT_EQ(Rig().run(times(10, "v_fma_f32 v1, v1, v1, v1\n s_add_u32 s3, s3, 1")).cycles, kEmptyKernel + 80);
}

TEST(Mi300a, TakesSixteenCyclesForATranscendental) {
  const stats::Timing timing = Rig().run(times(10, "v_sqrt_f32 v1, v0") + "v_mov_b32 v2, 0");
  EXPECT_EQ(timing.cycles, kEmptyKernel + 160 + 4);
  EXPECT_EQ(timing.stalls()[Stall::ValuBusy], 120);
}

TEST(Mi300a, TakesThirtyTwoCyclesForAnEmptyLoop) {
  EXPECT_EQ(Rig().run(loop(101, "")).cycles, kEmptyKernel + 4 + 100 * 32 + 12);
}

// That of L2 is fitted, between measurements of 170 and 288.
TEST(Mi300a, HasTheMeasuredLatencies) {
  Rig rig(machine({}, "mi300a"));
  rig.gpu.fill(rig.buffer + 128, 128);
  const stats::Timing timing = rig.run(kLoadBuffer + R"(
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    global_load_dword v2, v1, s[4:5] sc1
    s_waitcnt vmcnt(0)
    global_load_dword v2, v1, s[4:5] offset:128
    s_waitcnt vmcnt(0)
    s_load_dword s6, s[4:5], 0
    s_waitcnt lgkmcnt(0)
    s_load_dword s6, s[4:5], 0
    s_waitcnt lgkmcnt(0)
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(0))",
                                       {.lds_bytes = 4});
  exec::Pc pc = 0;
  for (const Cycles measured : {866, 112, 241, 494, 175, 48, 48}) {
    pc += 2;
    EXPECT_EQ(load_to_use(timing, pc), round_up(measured, 4)) << "pc " << pc;
    EXPECT_EQ(timing.instructions[pc].waited_for, round_up(measured, 4) - 8);
  }
}

TEST(Mi300a, HasTheMeasuredBandwidthsInAComputeUnit) {
  const auto bytes_per_cycle = [](std::string_view access, Level level) {
    const std::string body = kLoadBuffer + "v_and_b32 v1, 63, v0\n v_lshlrev_b32 v1, 4, v1\n" +
                             loop(100, times(12, access) + "s_waitcnt vmcnt(8) lgkmcnt(8)");
    const stats::Timing timing = Rig().run(body, {.group_size = 1024, .lds_bytes = 1024});
    return static_cast<f64>(timing.memory[level].bytes) / timing.cycles;
  };
  EXPECT_NEAR(bytes_per_cycle("global_load_dwordx4 v[4:7], v1, s[4:5]", Level::VectorL1), 128, 0.05 * 128);
  EXPECT_NEAR(bytes_per_cycle("ds_read_b128 v[4:7], v1", Level::Lds), 128, 0.05 * 128);
}

// Each wave reads `rounds` times 4 KiB, wrapping round at `footprint`. Returns the second launch's bytes per cycle.
f64 read_rate(const config::Machine& machine, u32 footprint, u32 rounds) {
  const u32 groups = machine.gpu.cus() * 4;
  const isa::CodeObject code =
      assemble(kLoadBuffer +
               "v_lshl_add_u32 v1, s2, 8, v0\n v_and_b32 v2, 63, v1\n v_lshrrev_b32 v1, 6, v1\n"
               "v_lshlrev_b32 v1, 12, v1\n v_lshl_add_u32 v1, v2, 4, v1\n" +
               loop(rounds, fmt::format(R"(
        v_and_b32 v1, {}, v1
        global_load_dwordx4 v[4:7], v1, s[4:5] sc1
        global_load_dwordx4 v[8:11], v1, s[4:5] offset:1024 sc1
        global_load_dwordx4 v[12:15], v1, s[4:5] offset:2048 sc1
        global_load_dwordx4 v[16:19], v1, s[4:5] offset:3072 sc1
        v_add_u32 v1, {}, v1
        s_waitcnt vmcnt(0))",
                                        footprint - 1, groups * 4 * 4096)));
  Rig rig(machine);
  rig.run(code, {groups, 256});
  const stats::Timing timing = rig.run(code, {groups, 256});
  return static_cast<f64>(timing.memory[Level::VectorL1].bytes) / timing.cycles;
}

TEST(Mi300a, HasTheMeasuredL2Bandwidth) {
  const f64 per_xcd = 14'483.0 * (1 << 30) / 2.1e9 / 6;
  EXPECT_NEAR(read_rate(machine({"gpu.xcds=1"}, "mi300a"), 1 << 20, 12), per_xcd, 0.05 * per_xcd);
}

TEST(Timing, StreamsAtTheRateOfTheFabricOrOfHbm) {
  EXPECT_NEAR(read_rate(machine(), 4 << 20, 8), 4 * 21.5, 3);
  EXPECT_NEAR(read_rate(machine({"infinity_cache.size_bytes=1MiB"}), 4 << 20, 8), 120 / 2.1, 2);
}

TEST(Timing, SharesAnAluBetweenWavesButOverlapsOtherPipes) {
  // Two waves on each SIMD. The second is one instruction behind, and then they use different pipes.
  EXPECT_EQ(Rig().run(times(20, "v_mov_b32 v1, 0"), {.group_size = 512}).cycles, kEmptyKernel + 160 + 3);
  EXPECT_EQ(Rig().run(times(10, "v_mov_b32 v1, 0\n s_mov_b32 s3, 0"), {.group_size = 512}).cycles,
            kEmptyKernel + 84 + 3);
}

TEST(Timing, ScalesWithTheSimdWidthAndNotWithTheWaveSize) {
  const isa::CodeObject code = assemble(times(200, "v_mov_b32 v1, 0"));
  const auto cycles = [&](const std::string& setting) { return Rig(machine({setting})).run(code, {1, 1024}).cycles; };
  constexpr f64 kLaneInstructionsPerSimd = 200 * 256;
  EXPECT_NEAR(cycles("cu.simd_width=8"), kEmptyKernel + kLaneInstructionsPerSimd / 8, 8);
  EXPECT_NEAR(cycles("cu.simd_width=64"), kEmptyKernel + kLaneInstructionsPerSimd / 64, 8);
  EXPECT_NEAR(cycles("cu.wave_size=32"), kEmptyKernel + kLaneInstructionsPerSimd / 16, 8);
  EXPECT_NEAR(cycles("cu.wave_size=16"), kEmptyKernel + kLaneInstructionsPerSimd / 16, 8);
  EXPECT_NEAR(cycles("cu.wave_size=8"), kEmptyKernel + kLaneInstructionsPerSimd / 8, 8);  // Half of each SIMD idles.
}

TEST(Timing, ChargesNopsSleepsAndModeWrites) {
  const stats::Timing timing = Rig().run("s_nop 4\n s_sleep 2\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1");
  EXPECT_EQ(timing.instructions[0].stalls[Stall::Nop], 16);
  EXPECT_EQ(timing.instructions[1].stalls[Stall::Nop], 124);
  EXPECT_EQ(timing.instructions[2].stalls[Stall::ModeWrite], 8);
}

TEST(Timing, HoldsABarrierUntilTheLastWaveArrivesOrEnds) {
  const std::string second_wave_sleeps = "v_cmp_gt_u32 vcc, 64, v0\n s_cbranch_vccnz 1f\n s_sleep 4\n";
  // The first wave arrives at 28, and the second at 1 + 8 + 256 = 265. The next turns from 281 on are 284 and 281.
  EXPECT_EQ(Rig().run(second_wave_sleeps + "1: s_barrier", {1, 128}).stalls()[Stall::Barrier],
            (284 - 32) + (281 - 269));
  EXPECT_EQ(Rig().run(second_wave_sleeps + "s_endpgm\n1: s_barrier", {1, 128}).stalls()[Stall::Barrier], 284 - 32);
}

TEST(Timing, WaitsOnlyForTheOlderLoads) {
  const stats::Timing timing = Rig().run(kLoadBuffer + R"(
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    global_load_dword v2, v1, s[4:5]
    global_load_dword v3, v1, s[4:5] offset:1024
    s_waitcnt vmcnt(1)
    s_waitcnt vmcnt(0))");
  EXPECT_EQ(timing.instructions[6].stalls[Stall::WaitVmem], 112 - 12);
  EXPECT_EQ(timing.instructions[7].stalls[Stall::WaitVmem], 4 + 868 - 116);
}

TEST(Timing, CountsLinesAndBankConflicts) {
  const stats::Timing timing = Rig().run(kLoadBuffer + R"(
    v_lshlrev_b32 v1, 2, v0
    v_lshlrev_b32 v2, 7, v0
    global_load_dword v3, v1, s[4:5]
    global_load_dword v4, v2, s[4:5]
    ds_read_b32 v5, v1
    ds_read_b32 v6, v2)",
                                         {.lds_bytes = 8192});
  EXPECT_EQ(timing.instructions[4].lines, 2);
  EXPECT_EQ(timing.instructions[5].lines, 64);
  EXPECT_EQ(timing.instructions[6].conflict_cycles, 0);
  EXPECT_EQ(timing.instructions[7].conflict_cycles, 62);
  EXPECT_EQ(timing.memory[Level::VectorL1], (stats::Traffic{66, 2, 512}));
  EXPECT_EQ(timing.memory[Level::Lds], (stats::Traffic{2, 1, 512}));
}

TEST(Timing, MissesInL1AfterAnAcquire) {
  const std::string load = "global_load_dword v2, v1, s[4:5]\n s_waitcnt vmcnt(0)\n";
  EXPECT_EQ(Rig().run(kLoadBuffer + load + "buffer_inv sc1\n" + load).memory[Level::VectorL1].hits, 0);
}

TEST(Timing, RunsFewerWavesAtOnceWithFewerRegistersOrMoreLds) {
  // Eight groups to a compute unit, each sleeping for 6,400 cycles with one wave of 32 registers on every SIMD.
  const isa::CodeObject code = assemble("s_sleep 100");
  const auto rounds = [&](const std::string& setting, u32 lds_bytes) {
    return Rig(machine({setting})).run(code, {64, 256, lds_bytes}).cycles / 6400;
  };
  EXPECT_EQ(rounds("cu.vgprs=256", 0), 1);
  EXPECT_EQ(rounds("cu.vgprs=128", 0), 2);
  EXPECT_EQ(rounds("cu.vgprs=64", 0), 4);
  EXPECT_EQ(rounds("cu.sgprs=120", 0), 3);
  EXPECT_EQ(rounds("cu.vgprs=512", 40'000), 8);
}

}  // namespace
}  // namespace lanewise::timing_test
