// The mechanisms that studies choose between, against counts worked out by hand. None claims to match hardware.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/issue/policy.h"
#include "sim/memory/tag_array.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using config::Replacement;
using stats::Stall;
using testing::ElementsAre;

constexpr Cycles kDispatch = 64;

// One compute unit with one SIMD, where all work-groups arrive at once.
stats::Timing on_one_simd(std::vector<std::string> settings, std::string_view body, Shape shape = {}) {
  settings.insert(settings.end(), {"gpu.xcds=1", "gpu.cus_per_xcd=1", "cu.simds=1", "dispatch.group_cycles=0",
                                   "dispatch.wave_cycles=0"});
  return Rig(machine(settings)).run(body, shape);
}

std::string ten_times(std::string_view body) { return fmt::format(".rept 10\n{}\n.endr\n", body); }

TEST(IssuePolicy, PicksAsItsNameSays) {
  const auto picks = [](std::string_view name) {
    const auto policy = issue::make_policy(name);
    return std::vector{policy->pick({0b1110, 0b0100}), policy->pick({0b1010, 0b0100}), policy->pick({0b0110, 0b1000})};
  };
  EXPECT_THAT(picks("oldest_first"), ElementsAre(1, 1, 1));
  EXPECT_THAT(picks("round_robin"), ElementsAre(3, 3, 1));
  EXPECT_THAT(picks("greedy_then_oldest"), ElementsAre(2, 1, 1));
}

TEST(IssuePolicy, TwoLevelLeavesASetOnlyWhenNoneOfItIsReady) {
  const auto policy = issue::make_policy("two_level", {.two_level_waves = 3});
  EXPECT_EQ(policy->pick({0b111'111'111, 0b000'001'000}), 4);
  EXPECT_EQ(policy->pick({0b111'111'111, 0b000'100'000}), 3);
  EXPECT_EQ(policy->pick({0b110'000'111, 0b000'001'000}), 7);
  EXPECT_EQ(policy->pick({0b000'111'110, 0b001'000'000}), 1);
  EXPECT_EQ(policy->pick({0b000'110'000, 0}), 4);
  EXPECT_EQ(policy->pick({u64{3} << 62, u64{1} << 63}), 63);
}

TEST(IssuePolicy, DecidesWhenEachWaveEnds) {
  // Four waves share 40 turns of 4 cycles. A wave ends one turn after its s_endpgm, which follows its tenth turn.
  const auto sum_of_last_turns = [](const std::string& policy) {
    const Cycles lifetimes = on_one_simd({"cu.issue_policy=" + policy}, ten_times("v_mov_b32 v1, 0"), {4}).wave_cycles;
    return (lifetimes - 4 * (kDispatch + 4)) / 4;
  };
  EXPECT_EQ(sum_of_last_turns("oldest_first"), 10 + 20 + 30 + 40);
  // When the first wave ends the sets form anew, and the third wave has one turn in a set of its own.
  EXPECT_EQ(sum_of_last_turns("two_level"), 19 + 20 + 38 + 40);
  EXPECT_EQ(sum_of_last_turns("round_robin"), 37 + 38 + 39 + 40);
}

TEST(WaveLimit, StartsAWaveWhenAnotherEnds) {
  // A wave takes 640 + 4 cycles, and the next starts a turn later.
  const auto run = [](u32 limit) { return on_one_simd({fmt::format("cu.wave_limit={}", limit)}, "s_sleep 10", {4}); };
  EXPECT_EQ(run(0).cycles, kDispatch + 644);
  EXPECT_TRUE(run(4) == run(0));
  EXPECT_EQ(run(2).cycles, kDispatch + 648 + 644);
  const stats::Timing one_by_one = run(1);
  EXPECT_EQ(one_by_one.cycles, kDispatch + 3 * 648 + 644);
  EXPECT_EQ(one_by_one.stalls()[Stall::WaveLimit], (1 + 2 + 3) * 648);
}

TEST(WaveLimit, LetsALargerGroupThroughItsBarriers) {
  // Each of two waves sleeps and arrives. The barrier opens 16 cycles after the second's s_barrier issues.
  const stats::Timing timing = on_one_simd({"cu.wave_limit=1"}, "s_sleep 10\n s_barrier\n s_sleep 10", {1, 128});
  EXPECT_EQ(timing.cycles, kDispatch + 644 + 640 + 16 + 648 + 644);
}

TEST(LaneSkipping, LeavesOutEmptyGroupsOrEveryIdleLane) {
  // Of ten square roots that take 4 cycles for each 16 lanes.
  const auto passes = [](const std::string& kind, u32 low, u32 high) {
    const std::string body = fmt::format("s_mov_b32 exec_lo, {}\n s_mov_b32 exec_hi, {}\n{} s_mov_b64 exec, -1\n", low,
                                         high, ten_times("v_sqrt_f32 v1, v0"));
    const stats::Timing timing = on_one_simd({"cu.lane_skipping=" + kind}, body);
    const u64 each = 1 + timing.instructions[3].stalls[Stall::ValuBusy] / 4;
    EXPECT_EQ(timing.datapath.skipped_passes, 10 * (4 - each));
    return each;
  };
  EXPECT_EQ(passes("none", 1, 0), 4);
  EXPECT_EQ(passes("empty_groups", 0x0001'0001, 0x0001'0000), 3);
  EXPECT_EQ(passes("empty_groups", 0x00FF'FF00, 0), 2);
  EXPECT_EQ(passes("empty_groups", 0, 0), 1);
  EXPECT_EQ(passes("compact", 0x00FF'FF00, 0), 1);
  EXPECT_EQ(passes("compact", 0x5555'5555, 1), 2);
  EXPECT_EQ(passes("compact", ~0U, ~0U), 4);
}

TEST(LaneSkipping, GivesTheFreedCyclesToOtherWaves) {
  const std::string body = "s_mov_b64 exec, 1\n" + ten_times("v_mov_b32 v1, 0");
  EXPECT_EQ(on_one_simd({}, body, {4}).cycles, kDispatch + 4 + 4 * 40 + 4);
  EXPECT_EQ(on_one_simd({"cu.lane_skipping=compact"}, body, {4}).cycles, kDispatch + 3 + 4 + 40 + 4);
}

TEST(LaneSkipping, GainsNothingOnItsBaselineWhileAllLanesAreOn) {
  const std::string body =
      ten_times("v_sqrt_f32 v1, v0\n s_add_u32 s3, s3, 1\n ds_read_b32 v2, v9\n s_waitcnt lgkmcnt(0)");
  EXPECT_TRUE(on_one_simd({"cu.turn_every_cycle=true"}, body, {6, 64, 4}) ==
              on_one_simd({"cu.lane_skipping=compact"}, body, {6, 64, 4}));
}

TEST(RegisterBanks, TakeACycleForEachReadOfAPort) {
  const auto cycles = [](std::vector<std::string> settings, std::string_view instruction) {
    settings.emplace_back("cu.vgpr_banks=4");
    const stats::Timing timing = on_one_simd(settings, ten_times(instruction));
    return std::pair(4 + timing.instructions[9].stalls[Stall::ValuBusy], timing.datapath.conflict_cycles);
  };
  using testing::Pair;
  EXPECT_THAT(cycles({}, "v_fma_f32 v1, v1, v2, v3"), Pair(4, 0));
  EXPECT_THAT(cycles({}, "v_fma_f32 v1, v4, v4, v4"), Pair(4, 0));
  EXPECT_THAT(cycles({}, "v_fma_f32 v1, v0, v4, v8"), Pair(12, 80));
  EXPECT_THAT(cycles({}, "v_fmac_f32 v0, v4, v5"), Pair(8, 40));
  EXPECT_THAT(cycles({}, "v_add_f64 v[2:3], v[0:1], v[4:5]"), Pair(8, 40));
  EXPECT_THAT(cycles({"valu.f64_cycles=2"}, "v_add_f64 v[2:3], v[0:1], v[4:5]"), Pair(8, 0));
  EXPECT_THAT(cycles({"cu.vgpr_bank_ports=2"}, "v_fma_f32 v1, v0, v4, v8"), Pair(8, 40));
  EXPECT_THAT(cycles({"cu.operand_cache_registers=4"}, "v_fma_f32 v1, v0, v4, v8"), Pair(4, 8));
  EXPECT_THAT(cycles({"cu.operand_cache_registers=2"}, "v_fma_f32 v1, v0, v4, v8"), Pair(8, 8 + 9 * 4));
}

TEST(OperandCache, HoldsResultsUntilTheyAreOldOrLoadedOver) {
  const auto hits = [](const std::string& between) {
    const std::string body = "v_mov_b32 v1, 0\n" + between + "\n v_mov_b32 v2, v1";
    return on_one_simd({"cu.operand_cache_registers=2"}, body, {.lds_bytes = 4}).datapath.cached_lane_reads;
  };
  EXPECT_EQ(hits("v_mov_b32 v3, 0"), 64);
  EXPECT_EQ(hits("s_mov_b64 exec, 7"), 3);
  EXPECT_EQ(hits("v_mov_b32 v3, 0\n v_mov_b32 v4, 0"), 0);
  EXPECT_EQ(hits("ds_read_b32 v1, v1\n s_waitcnt lgkmcnt(0)"), 0);
}

u32 hits_in_one_set(Replacement replacement, u32 ways, const std::vector<memory::Line>& lines) {
  memory::TagArray tags(ways, ways, replacement);
  u32 hits = 0;
  for (const memory::Line line : lines) {
    memory::CacheSet set = tags.set_of(line);
    if (set.use(line)) {
      ++hits;
    } else {
      set.fill(line);
    }
  }
  return hits;
}

std::vector<memory::Line> cycle_through(u32 lines, u32 rounds) {
  std::vector<memory::Line> sequence;
  for (u32 step = 0; step < lines * rounds; ++step) sequence.push_back(step % lines);
  return sequence;
}

TEST(Replacement, FifoIgnoresHits) {
  EXPECT_EQ(hits_in_one_set(Replacement::Lru, 2, {1, 2, 1, 3, 1}), 2);
  EXPECT_EQ(hits_in_one_set(Replacement::Fifo, 2, {1, 2, 1, 3, 1}), 1);
}

TEST(Replacement, BimodalKeepsPartOfALoopThatIsTooLargeAndStillAdapts) {
  EXPECT_EQ(hits_in_one_set(Replacement::Lru, 4, cycle_through(6, 5)), 0);
  EXPECT_EQ(hits_in_one_set(Replacement::Bimodal, 4, cycle_through(6, 5)), 3 * 4);
  // Two lines fight over the oldest way until the 32nd eviction lets one of them in.
  std::vector<memory::Line> lines = cycle_through(2, 50);
  lines.insert(lines.begin(), {8, 9});
  EXPECT_EQ(hits_in_one_set(Replacement::Bimodal, 2, lines), 100 - 33);
}

TEST(Replacement, RandomFillsEmptyWaysFirstAndThenDrawsEvenly) {
  EXPECT_EQ(hits_in_one_set(Replacement::Random, 20, cycle_through(20, 3)), 40);
  // One line of 21 is missing, and the next miss comes after 1 to 20 accesses: 10.5 on average.
  EXPECT_NEAR(hits_in_one_set(Replacement::Random, 20, cycle_through(21, 1000)), 21'000 - 21'000 / 10.5, 100);
}

// Each group stores the die and the unit that it ran on, as two hexadecimal digits. Up to four units have a shader
// engine each.
std::vector<u32> places(const std::vector<std::string>& settings, u32 groups, std::string_view work = "s_sleep 20") {
  Rig rig(machine(settings));
  rig.run(kLoadBuffer + R"(
    s_getreg_b32 s6, hwreg(HW_REG_XCC_ID, 0, 4)
    s_getreg_b32 s7, hwreg(HW_REG_HW_ID, 13, 2)
    s_lshl4_add_u32 s6, s6, s7
    v_mov_b32 v2, s6
    v_lshlrev_b32_e64 v1, 2, s2
    global_store_dword v1, v2, s[4:5]
    )" + std::string(work),
          {groups, 256});
  return rig.words(groups);
}

TEST(Placement, DealsGroupsToDiesInTurnOrInRuns) {
  EXPECT_THAT(places({}, 5), ElementsAre(0x00, 0x10, 0x01, 0x11, 0x02));
  EXPECT_THAT(places({"dispatch.xcd_placement=contiguous"}, 5), ElementsAre(0x00, 0x01, 0x02, 0x10, 0x11));
  EXPECT_THAT(places({"dispatch.xcd_placement=contiguous"}, 1), ElementsAre(0x00));
}

TEST(Placement, FillsTheFirstUnitOrFindsTheEmptiest) {
  EXPECT_THAT(places({"gpu.xcds=1", "cu.wave_slots=2", "dispatch.cu_placement=fill_first"}, 5),
              ElementsAre(0, 0, 1, 1, 2));
  // Only the first group is still running when the next one comes.
  const auto after_a_long_group = [](const std::string& policy) {
    return places({"gpu.xcds=1", "gpu.cus_per_xcd=2", "dispatch.group_cycles=2000", "dispatch.cu_placement=" + policy},
                  4, "s_cmp_eq_u32 s2, 0\n s_cbranch_scc0 1f\n s_sleep 127\n1:");
  };
  EXPECT_THAT(after_a_long_group("round_robin"), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(after_a_long_group("least_loaded"), ElementsAre(0, 1, 1, 1));
}

}  // namespace
}  // namespace lanewise::timing_test
