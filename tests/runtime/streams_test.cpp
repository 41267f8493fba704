#include <sstream>

#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

CapturedRun scenario(const std::string& name, const RunOptions& options = {}) {
  return run_captured({"tests/runtime/programs/streams.hip", {name}}, {"sim.max_cycles=100000000"}, options);
}

class StreamScenario : public testing::TestWithParam<const char*> {};

TEST_P(StreamScenario, PassesItsOwnChecksTimedAndFunctional) {
  for (const bool functional : {false, true}) {
    const CapturedRun run = scenario(GetParam(), {.functional = functional});
    EXPECT_EQ(run.exit_status, 0) << functional << ": " << run.output << run.errors;
  }
}

INSTANTIATE_TEST_SUITE_P(Streams, StreamScenario,
                         testing::Values("copies_keep_their_place", "callbacks", "callback_holds_its_stream",
                                         "host_waits_without_a_call", "callback_exits", "threads_with_streams",
                                         "registered_memory_is_gone_at_exit"),
                         [](const auto& scenario) { return scenario.param; });

TEST(Streams, KernelsAndCopiesOverlapAlikeInEveryRun) {
  const CapturedRun run = scenario("overlap");
  f64 kernel = 0, copy = 0, in_turn = 0, side_by_side = 0, kernel_and_copy = 0;
  ASSERT_TRUE(std::istringstream(run.output) >> kernel >> copy >> in_turn >> side_by_side >> kernel_and_copy)
      << run.output << run.errors;
  EXPECT_NEAR(in_turn / kernel, 2, 0.2);
  EXPECT_NEAR(side_by_side / kernel, 1, 0.1);
  EXPECT_GT(std::min(kernel, copy), 0.25 * std::max(kernel, copy));  // Or else the next would say little.
  EXPECT_NEAR(kernel_and_copy / std::max(kernel, copy), 1, 0.1);
  EXPECT_EQ(scenario("overlap").output, run.output);
}

TEST(Streams, KernelsThatWaitForEachOtherFinishAndAreTracedSideBySide) {
  const TemporaryFolder folder;
  const CapturedRun run = scenario("kernels_meet", {.trace = {folder / "trace", "", 1 << 20}});
  ASSERT_EQ(run.exit_status, 0) << run.errors;
  const std::string trace = read_file(folder / "trace");
  EXPECT_THAT(trace, testing::HasSubstr("launches that overlap"));
  EXPECT_THAT(trace, testing::HasSubstr(R"("launch":0,"group":0)"));
  EXPECT_THAT(trace, testing::HasSubstr(R"("launch":1,"group":0)"));
}

TEST(Streams, KernelInTheNullStreamMayWaitForTheHost) {
  const CapturedRun run = scenario("kernel_waits_for_host");
  ASSERT_EQ(run.exit_status, 0) << run.output << run.errors;
  EXPECT_EQ(scenario("kernel_waits_for_host").result.value().total.cycles, run.result->total.cycles);
}

TEST(Streams, OnlyHipsRulesOrderWork) {
  EXPECT_EQ(scenario("ordering").output, "12 12 12 12 21 21 21 21\n");
  EXPECT_EQ(scenario("ordering", {.functional = true}).output, "12 12 12 12 12 12 12 12\n");
}

TEST(Streams, EachPollTakesAMicrosecond) {
  const CapturedRun run = run_captured({"tests/runtime/programs/streams.hip", {"polling"}}, {"gpu.clock_mhz=1000"});
  ASSERT_EQ(run.exit_status, 0) << run.output << run.errors;
  EXPECT_NEAR(std::stod(run.output), run.result->total.cycles / 1000.0, 30);  // The rest is the host's overhead.
}

TEST(Streams, WorkThatIsNeverWaitedForIsCounted) {
  const CapturedRun run = scenario("never_waits");
  ASSERT_TRUE(run.result) << run.errors;
  EXPECT_GT(run.result->total.cycles, 0);
}

}  // namespace
}  // namespace lanewise::runtime
