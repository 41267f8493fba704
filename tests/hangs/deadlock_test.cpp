// Kernels that can never end are reported, and those that can are left to.
#include <algorithm>
#include <cstring>

#include "sim/issue/policy.h"
#include "tests/hangs/support.h"

namespace lanewise::hangs_test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const Words kFunctional = {"--functional"};
const Words kTwoThreads = {"--set", "sim.threads=2"};

class Deadlock : public Folder {
 protected:
  void expect_report(const Words& words, const testing::Matcher<std::string>& report) const {
    const ProcessResult run = lanewise(words);
    EXPECT_EQ(run.status, 1) << testing::PrintToString(words);
    EXPECT_THAT(run.errors, AllOf(HasSubstr("deadlock"), report)) << testing::PrintToString(words);
  }

  void expect_report_either_way(const Words& words, const testing::Matcher<std::string>& report) const {
    expect_report(words, report);
    expect_report(words + kFunctional, report);
  }

  void expect_end(const Words& words) const {
    const ProcessResult run = lanewise(words);
    EXPECT_EQ(run.status, 0) << testing::PrintToString(words) << run.errors;
  }

  u32 word_at_the_end(const Words& words, size_t index) const {
    expect_end(words + Words{"--set", "sim.dump_buffers=.", "--set", "sim.max_cycles=2e7"});
    u32 word = 0;
    std::memcpy(&word, &read_file(path("buffer-0.bin")).at(4 * index), sizeof word);
    std::filesystem::remove(path("buffer-0.bin"));
    return word;
  }
};

TEST_F(Deadlock, AFlagThatNobodySetsIsReportedInEveryKindOfRun) {
  for (const Words& how : {{},
                           kFunctional,
                           kTwoThreads,
                           kFunctional + kTwoThreads,
                           Words{"--sample"},
                           Words{"--check"},
                           Words{"--time-only", "0"}}) {
    expect_report(
        list("unset_flag", 3, 128) + how,
        AllOf(HasSubstr("kernel unset_flag: deadlock"), HasSubstr("0 of 3 work-groups finished (from list.yaml:5)"),
              ContainsRegex("wave 0 spins at [^ ]*" + line_of("unset_flag") + " pc 0x[0-9a-f]+ `global_load"),
              ContainsRegex("keeps reading 0 from 0x[0-9a-f]+, which is 12 bytes from the start of the 16384-byte"),
              HasSubstr("likewise 5 more waves")));
  }
}

TEST_F(Deadlock, AFullChipHasAShortReport) {
  Words words = list("all_meet", 2000, 256);
  words.back() = "mi300a";
  const auto few_lines = testing::ResultOf([](const std::string& text) { return std::ranges::count(text, '\n'); }, 5);
  expect_report_either_way(words, AllOf(HasSubstr("keeps reading 1824 from"), HasSubstr("likewise 7295 more waves"),
                                        HasSubstr("176 work-groups cannot start"), HasSubstr("limited by"), few_lines));
}

TEST_F(Deadlock, AnEndlessLoop) {
  expect_report_either_way(list("endless", 1, 64), AllOf(HasSubstr("wave 0 loops at"), HasSubstr(line_of("endless"))));
}

TEST_F(Deadlock, ALaneThatHoldsTheLockThatItsNeighboursWant) {
  expect_report_either_way(list("lane_lock", 8, 128),
                           AllOf(HasSubstr(line_of("lane_lock")), HasSubstr("keeps reading 7 from"),
                                 HasSubstr("1 lane of this wave, from lane 0, left the loop"), HasSubstr("other 63")));
}

TEST_F(Deadlock, ABarrierNamesTheWaveThatItLacks) {
  expect_report_either_way(list("late_wave", 2, 256),
                           AllOf(ContainsRegex("wave 0 waits for its work-group at [^ ]*" + line_of("late_barrier")),
                                 HasSubstr("the barrier lacks wave 2\n    likewise 5 more waves"),
                                 ContainsRegex("wave 2 spins at [^ ]*" + line_of("late_wave")),
                                 HasSubstr("keeps reading 5 from LDS address 0x0")));
}

TEST_F(Deadlock, ALoopMayPassBarriers) {
  const Words words = list("through_barriers", 1, 512);
  expect_report_either_way(words, ContainsRegex("wave 0 spins at [^ ]*" + line_of("through_barriers")));
  expect_report(words + Words{"--set", "cu.wave_limit=1"}, HasSubstr("spins at"));
}

TEST_F(Deadlock, AWaveThatIsHeldBack) {
  expect_end(list("last_wave_sets", 1, 512));
  expect_report(list("last_wave_sets", 1, 512) + Words{"--set", "cu.wave_limit=1"},
                AllOf(HasSubstr("wave 4 is held back by cu.wave_limit"), HasSubstr(line_of("last_wave_sets"))));
}

TEST_F(Deadlock, GlobalWaveSync) {
  expect_report_either_way(list("wave_sync", 1, 128), AllOf(HasSubstr("GWS semaphore 6 has no signal for 1 wave"),
                                                            HasSubstr("GWS barrier 5 lacks 2 waves")));
}

TEST_F(Deadlock, SlowProgressIsNone) {
  for (const char* kernel : {"counts_tries", "reads_clock", "counts_in_memory", "counts_in_lds"}) {
    for (const Words& how : {{}, kFunctional}) expect_end(list(kernel, 2, 128) + how);
  }
}

TEST_F(Deadlock, MaxCyclesSaysWhatTheWavesWaitFor) {
  const ProcessResult run = lanewise(list("counts_tries", 1, 128) + Words{"--set", "sim.max_cycles=20000"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, AllOf(HasSubstr("sim.max_cycles (20000)"), HasSubstr("wave 0 spins at"),
                                HasSubstr("wave 1 polls at"), Not(HasSubstr("deadlock"))));
}

TEST_F(Deadlock, LocksMakeProgressUnderEveryPolicy) {
  std::vector<Words> ways = {kFunctional, kFunctional + kTwoThreads};
  for (const std::string& policy : issue::policy_names()) {
    for (const Words& threads : {{}, kTwoThreads})
      ways.push_back(Words{"--set", "cu.issue_policy=" + policy} + threads);
  }
  // Two compute units, with every slot taken.
  for (const char* kernel : {"spin_lock", "ticket_lock", "youngest_releases", "youngest_releases_lds"}) {
    for (const Words& way : ways) {
      const bool is_large = std::string_view(kernel).ends_with("lds");
      const Words words = list(kernel, is_large ? 4 : 16, is_large ? 1024 : 256) + Words{"--set", "gpu.cus_per_xcd=1"};
      EXPECT_EQ(word_at_the_end(words + way, 1), 64) << kernel << testing::PrintToString(way);
    }
  }
}

// The queue is in the opposite order to the turns, so each wave waits for all the others to try.
TEST_F(Deadlock, WavesThatQueueWithoutTimingTryOnceATurn) {
  const Words words = list("last_goes_first", 200, 64) + kFunctional + Words{"--json", "r.json"};
  EXPECT_EQ(word_at_the_end(words, 0), 200);
  EXPECT_LT(result_in("r.json").total.wave_instructions, 200 * (4096 + 200 * 10));
}

TEST_F(Deadlock, OfAHipProgram) {
  const auto report = AllOf(HasSubstr("kernel await: deadlock"), HasSubstr(line_of("await", "program.hip")));
  for (const Words& how : {{}, kFunctional}) {
    for (const char* scenario : {"nobody", "no_wait", "joined"}) expect_report(program(scenario, how), report);
  }
  expect_report(program("host_writes", {"--sample"}), AllOf(report, HasSubstr("With --sample or --time-only")));
}

TEST_F(Deadlock, APollOfBothStackAndBufferNamesTheBuffer) {
  expect_report_either_way(program("stack_or_flag"), HasSubstr("0 bytes from the start of the 4-byte buffer"));
}

TEST_F(Deadlock, WhatTheKernelPrintedIsShown) {
  for (const Words& how : {{}, kFunctional, Words{"--sample"}}) {
    const ProcessResult run = lanewise(program("last_words", how));
    EXPECT_THAT(run.errors, HasSubstr("deadlock"));
    EXPECT_THAT(run.output, testing::AnyOf("group 0 waits\ngroup 1 waits\n", "group 1 waits\ngroup 0 waits\n"));
  }
}

TEST_F(Deadlock, AKernelMayWaitForTheHostOrAnotherStream) {
  for (const char* scenario :
       {"later_stream", "later_copy", "rally", "thread_calls", "host_writes", "thread_writes", "registered"}) {
    for (const Words& how : {{}, kFunctional}) expect_end(program(scenario, how));
  }
  expect_end(program("thread_writes", {"--sample"}));
}

TEST_F(Deadlock, OfAnOpenClProgram) {
  expect_report(opencl_program("unset_flag"), AllOf(HasSubstr(line_of("unset_flag")), HasSubstr("one at a time")));
}

}  // namespace
}  // namespace lanewise::hangs_test
