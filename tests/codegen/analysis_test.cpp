#include "codegen/analysis/ranges.h"
#include "codegen/analysis/uniformity.h"
#include "codegen/analysis/verify.h"
#include "codegen/transform/ssa_updater.h"
#include "tests/codegen/random_function.h"
#include "tests/codegen/support.h"

namespace lanewise::codegen::analysis {
namespace {

IdVector<BlockId, bool> reached_without(const Cfg& cfg, BlockId start, BlockId avoided) {
  IdVector<BlockId, bool> reached(cfg.block_count());
  for (std::vector<BlockId> work = {start}; !work.empty();) {
    const BlockId block = work.back();
    work.pop_back();
    if (block == avoided || std::exchange(reached[block], true)) continue;
    work.insert(work.end(), cfg.succs(block).begin(), cfg.succs(block).end());
  }
  return reached;
}

TEST(Dominators, MatchTheirDefinition) {
  for (u32 seed = 0; seed < 40; ++seed) {
    const Parsed parsed(random_kernel(seed, {.blocks = 20, .statements = 0}));
    const Cfg cfg(parsed.function);
    const Dominators dominators(cfg);
    const PostDominators post_dominators(cfg);
    for (const BlockId a : cfg.reverse_post_order()) {
      const auto from_entry = reached_without(cfg, cfg.entry(), a);
      for (const BlockId b : cfg.reverse_post_order()) {
        const auto from_b = reached_without(cfg, b, a);
        const auto is_end = [&](BlockId block) { return from_b[block] && cfg.succs(block).empty(); };
        ASSERT_EQ(dominators.dominates(a, b), !from_entry[b]) << "seed " << seed;
        ASSERT_EQ(post_dominators.post_dominates(a, b), std::ranges::none_of(cfg.reverse_post_order(), is_end));
      }
    }
  }
}

// The inner loop is left at different times, and the outer one by the whole wave.
constexpr std::string_view kNest = R"(kernel @nest max_group_size=64 {
entry:
  %id: i32 = special item_id_x
  %n: i32 = special group_id_x
  jump outer
outer:
  %i: i32 = phi [0, entry], [%i_next, join]
  jump inner
inner:
  %j: i32 = phi [0, outer], [%j_next, inner]
  %j_next: i32 = add %j, 4
  %more: i1 = icmp ult %j_next, %id
  branch %more, inner, after
after:
  %trips: i32 = phi [%j, inner]
  %invariant: i32 = phi [%i, inner]
  %late: i32 = add %j_next, 1
  %odd: i1 = trunc %id
  branch %odd, arm, join
arm:
  %scaled: i32 = mul %n, 3
  %first: i1 = icmp eq %i, 0
  branch %first, uniform_arm, arm_end
uniform_arm:
  jump arm_end
arm_end:
  %agreed: i32 = phi [1, arm], [2, uniform_arm]
  jump join
join:
  %parted: i32 = phi [1, after], [2, arm_end]
  %only: i32 = phi [undef, after], [%scaled, arm_end]
  %private: i32 = load private 0
  %shared: i32 = load lds 0
  %broadcast: i32 = read_first_lane %id
  %i_next: i32 = add %i, 1
  %again: i1 = icmp slt %i_next, 10
  branch %again, outer, exit
exit:
  %total: i32 = phi [%i_next, join]
  return
})";

TEST(Loops, Nest) {
  const Parsed nest(kNest);
  const ControlFlow flow(nest.function);
  const Loop& inner = flow.loops[flow.loops.loop_of(nest.block("inner"))];
  EXPECT_EQ(inner.preheader, nest.block("outer"));
  EXPECT_EQ(inner.parent, flow.loops.loop_of(nest.block("arm")));
  EXPECT_EQ(flow.loops[inner.parent].latch, nest.block("join"));
  EXPECT_EQ(flow.loops[inner.parent].blocks.size(), 7U);
  EXPECT_EQ(flow.loops.depth(nest.block("inner")), 2U);
  EXPECT_EQ(flow.loops.depth(nest.block("exit")), 0U);
}

TEST(Uniformity, SeesDataControlAndTemporalDivergenceAndNoMore) {
  const Parsed nest(kNest);
  const Uniformity uniformity(nest.function);
  for (const char* name : {"id", "more", "trips", "late", "parted", "private"}) {
    EXPECT_TRUE(uniformity.is_divergent(nest.value(name))) << name;
  }
  for (const char* name : {"i", "j", "invariant", "agreed", "only", "shared", "broadcast", "total"}) {
    EXPECT_FALSE(uniformity.is_divergent(nest.value(name))) << name;
  }
  EXPECT_TRUE(uniformity.is_divergent_branch(nest.block("inner")));
  EXPECT_FALSE(uniformity.is_divergent_branch(nest.block("join")));
}

TEST(Uniformity, ABreakOutOfTwoLoopsMakesBothDivergent) {
  const Parsed parsed(R"(function @f(i1) {
    entry:
      %divergent: i1 = param 0
      jump outer
    outer:
      %i: i32 = phi [0, entry], [%next, latch]
      jump inner
    inner:
      branch %divergent, exit, more
    more:
      %word: i32 = load lds 0
      %uniform: i1 = trunc %word
      branch %uniform, inner, latch
    latch:
      %next: i32 = add %i, 1
      jump outer
    exit:
      %last: i32 = phi [%i, inner]
      return
    })");
  const Uniformity uniformity(parsed.function);
  EXPECT_FALSE(uniformity.is_divergent(parsed.value("next")));
  EXPECT_TRUE(uniformity.is_divergent(parsed.value("last")));
}

TEST(Uniformity, TrustsTheUniformFlag) {
  const Parsed nest(kNest);
  nest.function.terminator(nest.block("after")).flags = ir::Uniform;
  const Uniformity uniformity(nest.function);
  EXPECT_FALSE(uniformity.is_divergent_branch(nest.block("after")));
  EXPECT_FALSE(uniformity.is_divergent(nest.value("parted")));
}

TEST(Ranges, BoundCounters) {
  const Parsed nest(kNest);
  const Ranges ranges(nest.function, ControlFlow(nest.function));
  EXPECT_EQ(ranges.unsigned_max(nest.value("id")), 63U);
  EXPECT_EQ(ranges.unsigned_max(nest.value("i")), 9U);
  EXPECT_EQ(ranges.of(nest.value("j")).possible_ones, 0b111100U);
  EXPECT_EQ(ranges.of(nest.value("total")).constant(), 10U);
  EXPECT_EQ(ranges.unsigned_max(nest.value("shared")), 0xFFFFFFFFU);
}

TEST(SsaUpdater, AddsOnlyThePhisThatAreNeeded) {
  const Parsed nest(kNest);
  ir::Function& function = nest.function;
  const Cfg cfg(function);
  const auto updater_with = [&](const char* block, ValueId value) {
    transform::SsaUpdater updater(function, cfg, value);
    updater.define(nest.block("entry"), function.constant(ir::kI32, 0));
    updater.define(nest.block(block), value);
    return updater;
  };

  // A use before the definition in `join` sees the last iteration's value, for which there is a phi already.
  transform::SsaUpdater counter = updater_with("join", nest.value("i_next"));
  EXPECT_EQ(counter.at_start(nest.block("join")), nest.value("i"));
  EXPECT_EQ(counter.at_end(nest.block("join")), nest.value("i_next"));
  EXPECT_TRUE(counter.added_phis().empty());

  transform::SsaUpdater latest = updater_with("arm", nest.value("scaled"));
  const ir::Instr& at_exit = function[latest.at_start(nest.block("exit"))];
  ASSERT_EQ(latest.added_phis().size(), 2U);
  EXPECT_EQ(at_exit.parent, nest.block("join"));
  EXPECT_EQ(function[at_exit.operands[0]].parent, nest.block("outer"));
  EXPECT_EQ(at_exit.operands[1], nest.value("scaled"));
  EXPECT_EQ(verify(nest.module), std::nullopt);
}

}  // namespace
}  // namespace lanewise::codegen::analysis
