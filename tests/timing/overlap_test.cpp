// Launches, copies and events that are in flight at once, and launches of part of a grid.
#include <gmock/gmock.h>

#include <deque>

#include "isa/error.h"
#include "sim/exec/functional.h"
#include "sim/memory/launch_slot.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using gpu::Finished;
using gpu::Transfer;
using stats::Level;
using testing::ElementsAre;

constexpr Cycles kSleep = 6400;
const std::string kSleeps = "s_sleep 100";

config::Machine one_unit(std::vector<std::string> settings = {}) {
  settings.insert(settings.end(), {"gpu.xcds=1", "gpu.cus_per_xcd=1"});
  return machine(settings);
}

// How many sleeps it takes for one group of each shape to get through one compute unit.
Cycles rounds(const std::vector<std::string>& settings, const std::vector<std::pair<isa::CodeObject, Shape>>& groups) {
  Rig rig(one_unit(settings));
  std::deque<Kernel> kernels;
  for (const auto& [code, shape] : groups) {
    Kernel& kernel = kernels.emplace_back(rig, code, shape);
    rig.gpu.start(kernel.launch, kernel.timing);
  }
  const Cycles begin = rig.gpu.advance()->begin;
  while (rig.gpu.advance()) {
  }
  return (rig.gpu.now() - begin) / kSleep;
}

TEST(Overlap, SharesAUnitAsFarAsItsSlotsRegistersAndLdsGo) {
  const isa::CodeObject code = assemble(kSleeps);
  isa::CodeObject wide = code;
  wide.kernels[0].vgprs = 96;
  EXPECT_EQ(rounds({}, {{code, {1, 1024}}, {code, {1, 1024}}}), 1);
  EXPECT_EQ(rounds({"cu.wave_slots=7"}, {{code, {1, 1024}}, {code, {1, 1024}}}), 2);
  EXPECT_EQ(rounds({}, {{code, {1, 64, 49152}}, {code, {1, 64, 16384}}}), 1);
  EXPECT_EQ(rounds({}, {{code, {1, 64, 49152}}, {code, {1, 64, 16385}}}), 2);
  EXPECT_EQ(rounds({"cu.vgprs=128"}, {{wide, {1, 256}}, {code, {1, 256}}}), 1);
  EXPECT_EQ(rounds({"cu.vgprs=120"}, {{wide, {1, 256}}, {code, {1, 256}}}), 2);
  EXPECT_EQ(rounds({"cu.sgprs=128"}, {{code, {1, 512}}, {code, {1, 256}}}), 1);
  EXPECT_EQ(rounds({"cu.sgprs=128"}, {{code, {1, 512}}, {code, {1, 320}}}), 2);
}

TEST(Overlap, MakesLaunchesBeyondTheSlotsWait) {
  std::vector<std::pair<isa::CodeObject, Shape>> groups(memory::kLaunchSlots, {assemble(kSleeps), {}});
  EXPECT_EQ(rounds({}, groups), 1);
  groups.push_back(groups.front());
  EXPECT_EQ(rounds({}, groups), 2);
}

TEST(Overlap, MakesKernelsCompeteForTheAlu) {
  const isa::CodeObject code = assemble(".rept 200\n v_add_u32 v1, v1, v1\n .endr");
  Rig rig(one_unit());
  Kernel first(rig, code, {1, 256});
  Kernel second(rig, code, {1, 256});
  rig.gpu.start(first.launch, first.timing);
  rig.gpu.wait(rig.gpu.start(second.launch, second.timing));
  EXPECT_EQ(first.timing.stalls()[stats::Stall::ValuBusy], 0);
  EXPECT_EQ(second.timing.stalls()[stats::Stall::ValuBusy], 4 * 200 * 4);
  EXPECT_EQ(second.timing.cycles, first.timing.cycles + 200 * 4);
}

TEST(Overlap, KeepsEachKernelsOwnCounts) {
  Rig rig;
  Kernel busy(rig, assemble(kEverything), {40, 128, 2048}, 1 << 20);
  Kernel reader(rig, assemble(kLoadBuffer + R"(
    v_lshl_add_u32 v1, s2, 6, v0
    v_lshlrev_b32 v1, 2, v1
    global_load_dword v2, v1, s[4:5])"),
                {50});
  const gpu::Ticket ticket = rig.gpu.start(busy.launch, busy.timing);
  const Finished read = rig.gpu.wait(rig.gpu.start(reader.launch, reader.timing));
  const Finished other = rig.gpu.wait(ticket);
  EXPECT_EQ(read.begin, other.begin);

  EXPECT_EQ(read.execution.wave_instructions, 50 * 6);
  EXPECT_EQ(other.execution.waves, 80);
  EXPECT_EQ(reader.timing.memory[Level::Lds].accesses, 0);
  EXPECT_EQ(reader.timing.memory[Level::ScalarL1].accesses, 50);
  EXPECT_EQ(reader.timing.memory[Level::VectorL1], (stats::Traffic{100, 0, 50 * 256}));
  EXPECT_EQ(reader.timing.memory[Level::Hbm].accesses, 100 + 1);
  for (const Kernel* kernel : {&busy, &reader}) EXPECT_EQ(kernel->timing.stalls().total(), kernel->timing.wave_cycles);
  for (const auto& sample : reader.timing.census.samples) EXPECT_THAT(sample, testing::Each(testing::Lt(6)));
}

TEST(Overlap, LetsOneKernelWaitForAnotherThatStartsLater) {
  Rig rig(machine(), {.max_cycles = 1'000'000});
  Kernel waiter(rig, assemble(kLoadBuffer + R"(
1:  global_load_dword v2, v1, s[4:5] sc1
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz 1b)"));
  Kernel writer(rig, assemble(kLoadBuffer + "v_mov_b32 v2, 7\n global_store_dword v1, v2, s[4:5]"));
  const gpu::Ticket waiting = rig.gpu.start(waiter.launch, waiter.timing);
  EXPECT_FALSE(rig.gpu.advance(20'000));
  EXPECT_EQ(rig.gpu.now(), 20'000);
  rig.gpu.start(writer.launch, writer.timing, 50'000);
  EXPECT_GT(rig.gpu.wait(waiting).end, 50'000);
}

TEST(Overlap, GivesTheSameCyclesHoweverTimeIsAdvanced) {
  const isa::CodeObject code = assemble(kEverything);
  Rig rig;
  Kernel kernel(rig, code, {12, 128, 2048});
  rig.gpu.start(kernel.launch, kernel.timing);
  while (!rig.gpu.advance(rig.gpu.now() + 100)) {
  }
  EXPECT_TRUE(kernel.timing == Rig().run(code, {12, 128, 2048}));
}

TEST(Overlap, RunsCopiesBesideKernelsButOneEachWayAtATime) {
  Rig rig;
  Kernel kernel(rig, assemble(kSleeps));
  const Transfer in = {.kind = Transfer::Kind::ToDevice, .to = rig.buffer, .bytes = 8 << 20};
  const std::array tickets = {rig.gpu.start(in), rig.gpu.start(in),
                              rig.gpu.start({.kind = Transfer::Kind::FromDevice, .bytes = in.bytes}),
                              rig.gpu.start(kernel.launch, kernel.timing)};
  EXPECT_EQ(rig.gpu.advance()->ticket, tickets[3]);
  const Cycles second = rig.gpu.wait(tickets[1]).end;
  const Cycles first = rig.gpu.wait(tickets[0]).end;
  EXPECT_NEAR(second, 2 * first, 0.2 * first);
  EXPECT_NEAR(rig.gpu.wait(tickets[2]).end, first, 0.2 * first);
}

TEST(Overlap, DropsEverythingAfterAFault) {
  Rig rig;
  Kernel sleeper(rig, assemble(kSleeps));
  Kernel faulty(rig, assemble("global_load_dword v2, v[4:5], off"));
  rig.gpu.start(sleeper.launch, sleeper.timing);
  rig.gpu.start(faulty.launch, faulty.timing);
  EXPECT_THROW(rig.gpu.advance(), Error);
  EXPECT_FALSE(rig.gpu.advance());
  EXPECT_EQ(rig.run(kSleeps).cycles / kSleep, 1);
}

TEST(Selection, RunsOnlyItsGroupsTimedOrNot) {
  Rig rig;
  Kernel kernel(rig, assemble(kLoadBuffer + R"(
    s_mov_b64 exec, 1
    v_lshlrev_b32 v1, 2, s2
    v_mov_b32 v2, 1
    global_atomic_add v1, v2, s[4:5])"),
                {6});
  const exec::Launch odd(kernel.launch, {3, [](u64 position) { return 2 * position + 1; }});
  std::vector<std::pair<u64, u64>> groups;
  const auto observe = [&](const stats::GroupSpan& span) {
    groups.emplace_back(span.index, span.waves[0].instructions);
  };
  rig.gpu.wait(rig.gpu.start(odd, kernel.timing, 0, observe));
  EXPECT_THAT(groups, testing::UnorderedElementsAre(testing::Pair(1, 7), testing::Pair(3, 7), testing::Pair(5, 7)));
  exec::run_functional(exec::Launch(kernel.launch, {2, [](u64 position) { return 4 + position; }}));
  EXPECT_THAT(rig.words(6), ElementsAre(0, 1, 0, 1, 1, 2));
}

TEST(Selection, ASkippedLaunchTakesItsTimeAndCountsTowardsTheLimit) {
  Rig simulated;
  const Cycles cycles = simulated.run(kSleeps).cycles;
  Rig rig(machine(), {.max_cycles = cycles + 1});
  const Kernel kernel(rig, assemble(kSleeps));
  rig.gpu.skip(kernel.launch, cycles);
  EXPECT_EQ(rig.gpu.now(), simulated.gpu.now());
  EXPECT_THROW(rig.gpu.skip(kernel.launch, 2), Error);
}

}  // namespace
}  // namespace lanewise::timing_test
