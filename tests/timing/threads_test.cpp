// One simulation on several host threads. The pools here share every loop, however little work it has.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <latch>
#include <thread>

#include "isa/error.h"
#include "sim/exec/functional.h"
#include "sim/exec/thread_pool.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using exec::ThreadPool;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Returns only if every thread of the pool takes a task.
void on_every_thread(ThreadPool& threads, const std::function<void(u32 thread)>& body) {
  std::latch all(threads.size());
  ThreadPool::Loop loop;
  threads.run(loop, threads.size(), [&](u32, u32 thread) {
    all.arrive_and_wait();
    body(thread);
  });
}

TEST(ThreadPool, RunsEachTaskOnce) {
  ThreadPool threads(5, {});
  ThreadPool::Loop loop;
  for (u32 count = 0; count < 300; ++count) {
    std::vector<u32> runs(count);
    threads.run(loop, count, [&](u32 index, u32) { ++runs[index]; });
    ASSERT_THAT(runs, Each(1));
  }
}

TEST(ThreadPool, KeepsSmallLoopsOnTheCallingThread) {
  ThreadPool threads(4, std::chrono::hours(1));
  ThreadPool::Loop loop;
  for (int round = 0; round < 3; ++round) threads.run(loop, 100, [](u32, u32 thread) { EXPECT_EQ(thread, 0); });
  EXPECT_EQ(threads.serial_share(), 1);
}

TEST(ThreadPool, ThrowsWhatTheLowestTaskThrew) {
  ThreadPool threads(3, {});
  std::latch all(3);
  ThreadPool::Loop loop;
  const auto fail = [&](u32 index, u32) {
    all.arrive_and_wait();
    if (index == 1) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (index > 0) fault("task {}", index);
  };
  EXPECT_THAT([&] { threads.run(loop, 3, fail); }, ThrowsMessage<Error>(HasSubstr("task 1")));
  on_every_thread(threads, [](u32) {});
}

TEST(ThreadPool, GivesItsOwnThreadsTheDefaultRounding) {
  ThreadPool threads(3, {});
  std::vector<int> modes(3);
  std::fesetround(FE_UPWARD);
  on_every_thread(threads, [&](u32 thread) { modes[thread] = std::fegetround(); });
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(modes, testing::ElementsAre(FE_UPWARD, FE_TONEAREST, FE_TONEAREST));
}

TEST(ThreadPool, WorksAndEndsInTheChildOfAFork) {
  auto threads = std::make_unique<ThreadPool>(3, ThreadPool::Clock::duration());
  on_every_thread(*threads, [](u32) {});
  for (const bool child_uses_it : {false, true}) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      if (child_uses_it) on_every_thread(*threads, [](u32) {});
      threads.reset();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST(ThreadPool, EndsIdleThreadsAndStartsThemAgain) {
  static std::latch ended(1);
  struct Witness {
    ~Witness() { ended.count_down(); }
  };
  ThreadPool threads(2, {});
  on_every_thread(threads, [](u32 thread) {
    if (thread == 1) {
      const thread_local Witness witness;
    }
  });
  ended.wait();
  on_every_thread(threads, [](u32) {});
}

// Stores that straddle pages and each other, and two atomics in a row whose results go to one register.
const std::string kStraddles = kLoadBuffer + R"(
  v_mul_u32_u24 v1, 12, v0
  s_mul_i32 s6, s2, 700
  v_add_u32 v1, s6, v1
  v_mov_b32 v2, s2
  v_mov_b32 v3, v0
  v_mov_b32 v4, v1
  global_store_dwordx3 v1, v[2:4], s[4:5]
  v_lshlrev_b32 v5, 9, v0
  global_atomic_swap v6, v5, v2, s[4:5] sc0
  global_atomic_add v6, v5, v3, s[4:5] offset:4088 sc0
  s_waitcnt vmcnt(0)
  global_store_dword v1, v6, s[4:5] offset:2)";

struct Outcome {
  std::vector<stats::Timing> timings;
  std::vector<stats::Execution> executions;
  std::vector<std::array<u64, 5>> groups;
  std::vector<u32> words;
  Cycles end = 0;

  bool operator==(const Outcome&) const = default;
};

// Runs three kernels one after another and then all at once, on the same words.
Outcome race(const config::Machine& machine, u32 thread_count) {
  static const std::array kCode = {assemble(kTicketsAndRaces), assemble(kStraddles), assemble(kEverything)};
  Outcome outcome;
  ThreadPool threads(thread_count, {});
  const auto observe = [&, home = std::this_thread::get_id()](const stats::GroupSpan& group) {
    EXPECT_EQ(std::this_thread::get_id(), home);
    outcome.groups.push_back({group.index, group.xcd, group.unit, group.begin, group.end});
  };
  Rig rig(machine, {.observe_group = observe, .threads = &threads});
  rig.gpu.copy_to_device(rig.buffer, 1 << 17);
  std::array<Kernel, 3> kernels = {Kernel(rig, kCode[0], {150, 128}), Kernel(rig, kCode[1], {150, 128}),
                                   Kernel(rig, kCode[2], {60, 128, 2048})};
  for (Kernel& kernel : kernels) outcome.executions.push_back(rig.gpu.run(kernel.launch, kernel.timing));
  for (Kernel& kernel : kernels) rig.gpu.start(kernel.launch, kernel.timing);
  while (const auto finished = rig.gpu.advance()) outcome.executions.push_back(finished->execution);
  for (const Kernel& kernel : kernels) outcome.timings.push_back(kernel.timing);
  outcome.words = rig.words(1 << 16);
  outcome.end = rig.gpu.now();
  EXPECT_EQ(threads.serial_share() < 1, thread_count > 1);
  return outcome;
}

TEST(Threads, ChangeNoTimedResultOfAtomicsAndRaces) {
  for (const char* setting : {"cu.wave_size=64", "cu.wave_size=16", "cu.operand_cache_registers=4"}) {
    const config::Machine chip = machine({setting, "gpu.xcds=3", "gpu.cus_per_xcd=5", "l2.size_bytes=32KiB"});
    const Outcome alone = race(chip, 1);
    for (const u32 threads : {2, 7}) EXPECT_TRUE(race(chip, threads) == alone) << setting << ", " << threads;
  }
}

TEST(Threads, ReportTheFaultThatOneThreadWould) {
  const isa::CodeObject code = assemble(R"(
1:  s_add_u32 s8, s8, 1
    s_cmp_lt_u32 s8, 200
    s_cbranch_scc1 1b
    s_cmp_lt_u32 s2, 100
    s_cbranch_scc1 2f
    global_load_dword v2, v[4:5], off
2:)");
  const auto message = [&](u32 count, bool timed) -> std::string {
    ThreadPool threads(count, {});
    Rig rig(machine(), {.threads = &threads});
    Kernel kernel(rig, code, {400});
    try {
      timed ? rig.gpu.run(kernel.launch, kernel.timing) : exec::run_functional(kernel.launch, {.threads = &threads});
    } catch (const Error& error) {
      return error.what();
    }
    return "no fault";
  };
  EXPECT_THAT(message(1, true), HasSubstr("unmapped address"));
  EXPECT_EQ(message(4, true), message(1, true));
  EXPECT_THAT(message(4, false), HasSubstr("work-group (100, 0, 0)"));
}

TEST(Threads, GiveOutEveryTicketOnceWithoutTiming) {
  constexpr u32 kGroups = 6000;
  Rig rig;
  const Kernel kernel(rig, assemble(kLoadBuffer + R"(
    v_mov_b32 v2, 1
    global_atomic_add v3, v9, v2, s[4:5] sc0
    s_waitcnt vmcnt(0)
    v_lshlrev_b32 v3, 2, v3
    global_atomic_add v3, v2, s[4:5] offset:4)"),
                      {kGroups, 128});
  ThreadPool threads(4);
  std::vector<u32> seen(kGroups);
  const auto observe = [&](u64 index, u64 instructions, u64 longest) {
    ++seen.at(index);
    EXPECT_EQ(std::pair(instructions, longest), (std::pair<u64, u64>(16, 8)));
  };
  const stats::Execution shared = exec::run_functional(kernel.launch, {.observe_group = observe, .threads = &threads});
  const std::vector<u32> words = rig.words(1 + kGroups * 128);
  EXPECT_EQ(words[0], kGroups * 128);
  EXPECT_EQ(std::ranges::count(words, 1), kGroups * 128);
  EXPECT_THAT(seen, Each(1));
  EXPECT_LT(threads.serial_share(), 1);
  EXPECT_TRUE(shared == exec::run_functional(kernel.launch));
}

TEST(Threads, LetResidentGroupsWaitForEachOtherWithoutTiming) {
  const isa::CodeObject all_meet = assemble(kLoadBuffer + R"(
    s_mov_b64 exec, 1
    v_mov_b32 v2, 1
    global_atomic_add v9, v2, s[4:5]
1:  s_sleep 1
    global_load_dword v2, v9, s[4:5] sc1
    s_waitcnt vmcnt(0)
    v_cmp_gt_u32 vcc, 2000, v2
    s_cbranch_vccnz 1b)");
  ThreadPool threads(4);
  const auto run = [&](u64 resident, u64 limit) {
    Rig rig;
    return exec::run_functional(Kernel(rig, all_meet, {2000}).launch,
                                {.resident_groups = resident, .max_wave_instructions = limit, .threads = &threads});
  };
  EXPECT_EQ(run(2000, 0).waves, 2000);
  EXPECT_THAT([&] { run(1999, 100'000); }, ThrowsMessage<Error>(HasSubstr("0 of 2000 work-groups finished")));
}

}  // namespace
}  // namespace lanewise::timing_test
