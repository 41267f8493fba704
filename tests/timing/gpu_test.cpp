// The chip as a whole: determinism, what lasts between launches, limits, and other memory models.
#include <gmock/gmock.h>
#include <tlm_utils/passthrough_target_socket.h>

#include <algorithm>
#include <random>
#include <thread>

#include "isa/error.h"
#include "sim/exec/thread_pool.h"
#include "sim/memory/memory_model.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using stats::Level;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kLoadOneLine = kLoadBuffer + "global_load_dword v2, v1, s[4:5]";

TEST(Gpu, GivesTheSameResultsWithItsUnitsReversed) {
  constexpr u32 kItems = 300 * 128;
  const isa::CodeObject code = assemble(kTicketsAndRaces);
  for (const std::string wave_size : {"cu.wave_size=64", "cu.wave_size=16"}) {
    Rig forward(machine({wave_size, "gpu.cus_per_xcd=5"}));
    Rig reversed(machine({wave_size, "gpu.cus_per_xcd=5", "sim.reverse_units=true"}));
    EXPECT_TRUE(forward.run(code, {300, 128}) == reversed.run(code, {300, 128}));
    const std::vector<u32> words = forward.words(2 + 2 * kItems);
    EXPECT_TRUE(words == reversed.words(words.size()));

    std::vector<bool> taken(kItems);
    for (u32 item = 0; item < kItems; ++item) taken.at(words[2 + 2 * item]) = true;
    EXPECT_EQ(std::ranges::count(taken, true), kItems);
  }
}

TEST(Gpu, SamplingTheWavesChangesNoCycle) {
  const isa::CodeObject code = assemble(kEverything);
  const Shape shape = {.groups = 40, .group_size = 128, .lds_bytes = 2048};
  stats::Timing often = Rig().run(code, shape, {.census = {.interval = 1}});
  stats::Timing once = Rig().run(code, shape, {.census = {.interval = Cycles{1} << 40}});
  EXPECT_GE(often.census.samples.size(), 64);
  EXPECT_EQ(once.census.samples.size(), 1);
  often.census = once.census = {};
  EXPECT_TRUE(often == once);
}

TEST(Gpu, ReallyReversesItsUnits) {
  const isa::CodeObject faults_everywhere = assemble("global_load_dword v2, v[4:5], off");
  EXPECT_THAT([&] { Rig().run(faults_everywhere, {8}); }, ThrowsMessage<Error>(HasSubstr("work-group (0, 0, 0)")));
  EXPECT_THAT([&] { Rig(machine({"sim.reverse_units=true"})).run(faults_everywhere, {8}); },
              ThrowsMessage<Error>(HasSubstr("work-group (5, 0, 0)")));
}

TEST(Gpu, LetsOneGroupSpinUntilAnotherWrites) {
  Rig rig(machine(), {.max_cycles = 100'000});
  rig.run(kLoadBuffer + R"(
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 1f
    s_sleep 50
    v_mov_b32 v2, 7
    global_store_dword v1, v2, s[4:5]
    s_endpgm
1:  global_load_dword v2, v1, s[4:5] sc1
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz 1b
    global_store_dword v1, v2, s[4:5] offset:4)",
          {2});
  EXPECT_EQ(rig.words(2)[1], 7);
}

TEST(Gpu, KeepsL2ButNotL1BetweenLaunches) {
  const isa::CodeObject code = assemble(kLoadOneLine);
  const auto second_launch = [&](const std::string& setting, bool copy) {
    Rig rig(machine({setting}));
    rig.run(code);
    if (copy) rig.gpu.copy_to_device(rig.buffer, 4);
    const stats::Timing timing = rig.run(code);
    EXPECT_EQ(timing.memory[Level::VectorL1].hits, 0);
    return timing.instructions[2].waited_for + 8;
  };
  EXPECT_EQ(second_launch("l2.keep_between_launches=true", false), 244);
  EXPECT_EQ(second_launch("l2.keep_between_launches=true", true), 496);
  EXPECT_EQ(second_launch("l2.keep_between_launches=false", false), 496);
}

TEST(Gpu, DropsOtherXcdsCopiesOfWrittenLines) {
  Rig rig;
  const isa::CodeObject load = assemble(kLoadOneLine);
  rig.run(load, {2});
  const stats::Timing store = rig.run(kLoadBuffer + "global_store_dword v1, v1, s[4:5]");
  EXPECT_EQ(store.memory[Level::InfinityCache].accesses, 1);
  EXPECT_EQ(rig.run(load, {2}).memory[Level::InfinityCache].accesses, 1);
}

TEST(Mi300a, TakesTheMeasuredTimeForTheShortestKernelAndForCopies) {
  Rig rig(machine({}, "mi300a"));
  const auto microseconds = [&](const std::function<void()>& body) {
    body();
    const f64 start = rig.gpu.record_event();
    body();
    return (rig.gpu.record_event() - start) * 1e6;
  };
  const isa::CodeObject code = assemble(kLoadOneLine + "\n s_waitcnt vmcnt(0)\n global_store_dword v1, v2, s[4:5]");
  EXPECT_NEAR(microseconds([&] { rig.run(code, {4, 256}); }), 4.2, 0.2);
  // One fixed cost serves all sizes, and it is fitted to small copies, which have the lower one.
  EXPECT_NEAR(microseconds([&] { rig.gpu.copy_to_device(rig.buffer, 4 << 20); }), 83.8, 5);
  EXPECT_NEAR(microseconds([&] { rig.gpu.copy_from_device(4 << 20); }), 88.6, 2);
  EXPECT_NEAR(microseconds([&] { rig.gpu.copy_within_device(rig.buffer, rig.buffer + (4 << 20), 4 << 20); }), 6.2, 0.6);
}

TEST(Gpu, StopsAtMaxCyclesAndSaysWhere) {
  Rig rig(machine(), {.max_cycles = 1000});
  EXPECT_THAT([&] { rig.run("v_cmp_gt_u32 vcc, 64, v0\n1: s_cbranch_vccnz 1b\n s_barrier", {1, 128}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("sim.max_cycles (1000)"), HasSubstr("wave 0 loops at"),
                                         HasSubstr("wave 1 waits for its work-group at"))));
  const isa::CodeObject short_kernel = assemble("s_sleep 8");
  EXPECT_EQ(rig.run(short_kernel).cycles, 580);
  EXPECT_THROW(rig.run(short_kernel), Error);
}

TEST(Gpu, RefusesAGroupThatDoesNotFit) {
  EXPECT_THAT([] { Rig(machine({"cu.vgprs=64"})).run("", {1, 1024}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("does not fit"), HasSubstr("vgprs"))));
}

TEST(Gpu, ReportsProgressAndMayBeStoppedFromThere) {
  Rig rig(machine(), {.progress = [](const gpu::Progress& now) { throw now; }});
  EXPECT_THROW(rig.run("1: s_branch 1b"), gpu::Progress);
}

TEST(Gpu, WorksBesideAnotherAndFromAnyThread) {
  const isa::CodeObject code = assemble("s_sleep 8");
  Rig first;
  Rig second;
  for (Rig* rig : {&first, &second, &first}) std::thread([&] { EXPECT_EQ(rig->run(code).cycles, 580); }).join();
}

// A standard TLM-2.0 target that knows nothing of batches.
class FlatMemory final : public memory::MemoryModel {
 public:
  explicit FlatMemory(const sc_core::sc_module_name& name) : MemoryModel(name) {
    socket_.register_b_transport(this, &FlatMemory::transport);
  }
  tlm::tlm_target_socket<>& socket() override { return socket_; }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    EXPECT_EQ(std::this_thread::get_id(), home_);
    if (payload.is_read()) delay += sc_core::sc_time(1, sc_core::SC_US);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  std::thread::id home_ = std::this_thread::get_id();
  tlm_utils::passthrough_target_socket<FlatMemory> socket_;
};

TEST(Gpu, TakesAnotherMemoryModel) {
  Rig rig(machine({"gpu.clock_mhz=1002"}),
          {.make_memory = [](const config::Machine&) { return std::make_unique<FlatMemory>("flat"); }});
  EXPECT_NEAR(rig.run(kLoadOneLine).instructions[2].waited_for + 8, 241 + 1002, 4);
}

TEST(Gpu, KeepsAnotherMemoryModelOnTheCallingThread) {
  const isa::CodeObject code = assemble(kEverything);
  const auto run = [&](u32 count) {
    exec::ThreadPool threads(count, {});
    const auto make_memory = [](const config::Machine&) { return std::make_unique<FlatMemory>("flat"); };
    return Rig(machine(), {.make_memory = make_memory, .threads = &threads}).run(code, {24, 128, 2048});
  };
  EXPECT_TRUE(run(3) == run(1));
}

// A model with a process of its own that never stops, as a refresh timer has.
class TickingMemory final : public memory::MemoryModel {
 public:
  SC_HAS_PROCESS(TickingMemory);
  TickingMemory(const sc_core::sc_module_name& name, u64& ticks) : MemoryModel(name), ticks_(ticks) {
    SC_METHOD(tick);
    socket_.register_b_transport(this, &TickingMemory::transport);
  }
  tlm::tlm_target_socket<>& socket() override { return socket_; }

 private:
  void tick() {
    ++ticks_;
    next_trigger(1, sc_core::SC_US);
  }
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  u64& ticks_;
  tlm_utils::passthrough_target_socket<TickingMemory> socket_;
};

TEST(Gpu, RunsAMemoryModelsOwnProcessesInStepWithTheChip) {
  u64 ticks = 0;
  Rig rig(machine(),
          {.make_memory = [&](const config::Machine&) { return std::make_unique<TickingMemory>("ticking", ticks); }});
  for (int launch = 0; launch < 3; ++launch) rig.run("s_sleep 100");
  EXPECT_NEAR(ticks, rig.gpu.now_seconds() * 1e6, 1.5);
}

// Sets a few keys at a time to their least value or to an odd one, and keeps each change that leaves a possible
// machine.
config::Machine odd_machine(u32 seed) {
  std::mt19937 random(seed);
  config::Machine odd = machine({"gpu.cus_per_xcd=3", "l2.size_bytes=32KiB", "infinity_cache.size_bytes=64KiB"});
  config::KeyTable keys;
  config::add_machine_keys(keys, odd);
  for (const config::Key& key : keys.keys()) {
    if (key.type == config::Key::Type::Choice) key.set(key.choices[random() % key.choices.size()]);
    if (key.type != config::Key::Type::Integer || random() % 3 != 0) continue;
    const config::Value before = key.get();
    const u64 least = key.range.min;
    key.set(std::min<u64>(std::array{least, least + 1, least + 2, 2 * least}[random() % 4], key.range.max));
    const bool fits = isa::occupancy(config::target_of(odd), {32, 32, 2048, 128}).groups_per_cu > 0;
    if (!fits || !config::machine_conflicts(odd).empty()) key.set(before);
  }
  return odd;
}

TEST(Gpu, FinishesInEitherOrderAndOnThreadsOnOddMachines) {
  const isa::CodeObject code = assemble(kEverything);
  for (u32 seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    config::Machine odd = odd_machine(seed);
    Rig forward(odd);
    odd.stepping.reverse_units = true;
    exec::ThreadPool threads(1 + seed % 4, {});
    Rig reversed(odd, {.threads = &threads});
    ASSERT_TRUE(forward.run(code, {12, 128, 2048}) == reversed.run(code, {12, 128, 2048}));
    ASSERT_TRUE(forward.words(1 << 15) == reversed.words(1 << 15));
  }
}

}  // namespace
}  // namespace lanewise::timing_test
