// The sampler against full timed runs of the same launches.
#include "sim/sampling/sampler.h"

#include <gmock/gmock.h>

#include <array>
#include <cstring>

#include "sim/config/config.h"
#include "sim/runtime/compiler.h"
#include "sim/sampling/launch_choice.h"
#include "sim/sampling/schedule.h"
#include "tests/runtime/support.h"

namespace lanewise::sampling {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr u32 kGroupSize = 256;
constexpr u64 kBufferBytes = 16 << 20;
constexpr u64 kAlways = ~u64{0} / 2;

class Rig {
 public:
  // With kAlways it does without a sampler.
  explicit Rig(u64 short_run, const std::string& setting = "gpu.xcds=4")
      : config(config::load_config("small", std::vector<std::string>{"gpu.cus_per_xcd=4", setting})),
        program(runtime::compile_for(config, {.path = "tests/sampling/kernels.cl"}), memory, 64),
        gpu(config.machine) {
    if (short_run != kAlways) sampler_.emplace(config.machine, gpu, gpu::GpuOptions{}, short_run);
    gpu.fill(buffer, kBufferBytes);
  }

  exec::Launch launch_of(const char* kernel, u64 groups, i32 first = 0, i32 second = 0) const {
    const std::array<u64, 2> words = {buffer, static_cast<u32>(first) | u64{static_cast<u32>(second)} << 32};
    std::vector<u8> arguments(sizeof words);
    std::memcpy(arguments.data(), words.data(), sizeof words);
    return {program,
            {.kernel = program.object().find_kernel(kernel),
             .grid = {groups * kGroupSize, 1, 1},
             .group = {kGroupSize, 1, 1},
             .arguments = arguments}};
  }

  // Returns the share of the launch that was timed.
  f64 run(const char* kernel, u64 groups, i32 first = 0, i32 second = 0) {
    const exec::Launch launch = launch_of(kernel, groups, first, second);
    Sampled sampled = sampler_ ? sampler_->run(launch, {}, timing) : Sampled{gpu.run(launch, timing)};
    execution += sampled.execution;
    return 1.0 * sampled.simulated_instructions / sampled.execution.wave_instructions;
  }

  bool has_same_memory(const Rig& other) const {
    return std::memcmp(memory.view(buffer, kBufferBytes).data(), other.memory.view(other.buffer, kBufferBytes).data(),
                       kBufferBytes) == 0;
  }

  config::Config config;
  exec::DeviceMemory memory;
  u64 buffer = memory.allocate(kBufferBytes);
  exec::Program program;
  gpu::Gpu gpu;
  stats::Timing timing;
  stats::Execution execution;

 private:
  std::optional<Sampler> sampler_;
};

void expect_good_estimate(const Rig& sampled, const Rig& full) {
  EXPECT_TRUE(sampled.has_same_memory(full));
  EXPECT_TRUE(sampled.execution == full.execution);
  EXPECT_NEAR(sampled.timing.cycles, full.timing.cycles, 0.05 * full.timing.cycles);
  EXPECT_NEAR(sampled.timing.wave_cycles, full.timing.wave_cycles, 0.15 * full.timing.wave_cycles);
  EXPECT_EQ(sampled.timing.stalls().total(), sampled.timing.wave_cycles);
  // The host's costs are the same, but for the cycle on which each launch starts.
  const auto host_cycles = [](const Rig& rig) { return rig.gpu.now() - rig.timing.cycles; };
  EXPECT_NEAR(host_cycles(sampled), host_cycles(full), 0.02 * host_cycles(full));
  EXPECT_GE(sampled.timing.census.next_cycle(), sampled.timing.cycles);
}

TEST(Sampler, AShortRunIsTimedInFull) {
  Rig sampled(Sampler::kShortRun), full(kAlways);
  for (int i = 0; i < 6; ++i) {
    EXPECT_EQ(sampled.run("spin", 100, 10), 1);
    full.run("spin", 100, 10);
  }
  EXPECT_TRUE(sampled.timing == full.timing);
  EXPECT_EQ(sampled.gpu.now(), full.gpu.now());
}

TEST(Sampler, EstimatesOneLaunchFromSomeOfItsGroups) {
  // Less than one round, a last round that is nearly empty, and groups of unequal work.
  for (const auto [groups, rounds, growth] : {std::array{50, 600, 0}, {530, 100, 0}, {700, 10, 15}}) {
    for (const char* setting : {"gpu.xcds=4", "dispatch.xcd_placement=contiguous"}) {
      SCOPED_TRACE(fmt::format("{} groups, {}", groups, setting));
      Rig sampled(0, setting), full(kAlways, setting);
      EXPECT_LT(sampled.run("spin", groups, rounds, growth), 0.55);
      full.run("spin", groups, rounds, growth);
      expect_good_estimate(sampled, full);
    }
  }
}

TEST(Sampler, SkipsRepeatedLaunchesUntilTheirWorkChanges) {
  Rig sampled(100'000), full(kAlways);
  const auto is_skipped = [&](int rounds) {
    full.run("spin", 64, rounds);
    return sampled.run("spin", 64, rounds) == 0;
  };
  for (int launch = 0; !is_skipped(20); ++launch) ASSERT_LT(launch, 16);
  EXPECT_TRUE(is_skipped(20));
  EXPECT_FALSE(is_skipped(200));
  int skipped = 0;
  for (int launch = 0; launch < 30; ++launch) skipped += is_skipped(20);
  EXPECT_GT(skipped, 15);
  expect_good_estimate(sampled, full);
}

TEST(Sampler, GroupsThatMayInteractAreNeverRunApart) {
  Rig rig(0);
  EXPECT_EQ(rig.run("chain", 200), 1);
  EXPECT_EQ(rig.run("drain", 200, 1000), 1);
  EXPECT_EQ(rig.run("handshake", 200), 1);
  EXPECT_LT(rig.run("tally", 200, 4), 1);
}

TEST(Sampler, TheProbeSizesALaunchAndChangesNothing) {
  Rig probed(kAlways), untouched(kAlways);
  const Probe guess = probe(probed.launch_of("spin", 600, 10));
  EXPECT_TRUE(probed.has_same_memory(untouched));
  probed.run("spin", 600, 10);
  EXPECT_EQ(guess.wave_instructions, probed.execution.wave_instructions);
}

TEST(Schedule, FollowsLatencyThroughputAndTheTail) {
  config::Machine machine;
  machine.gpu = {.xcds = 1, .cus_per_xcd = 2};
  const std::vector<GroupWork> groups(5, {.total = 400, .longest_wave = 100});
  const Schedule schedule{machine, 2, 4, groups};
  // Four groups at once, then the fifth.
  EXPECT_DOUBLE_EQ(schedule.cycles({.latency = 10, .throughput = 0.1}), 2 * 1000);
  // One unit has three groups, and one group keeps it busy.
  EXPECT_DOUBLE_EQ(schedule.cycles({.latency = 1, .throughput = 2}), 3 * 800);
  EXPECT_NEAR(schedule.fit(1, 2400).throughput, 2, 0.01);
}

TEST(LaunchChoice, ChoosesByNameAndByNumber) {
  LaunchChoice choice("1, scale@1-, _Z4fillPf, 9-, scael");
  std::vector<bool> chosen;
  for (const char* symbol : {"_Z5scaleIiEvPT_", "other", "other", "_Z5scaleIfEvPT_", "_Z4fillPf"})
    chosen.push_back(choice.choose(symbol));
  EXPECT_THAT(chosen, ElementsAre(false, true, false, true, true));
  EXPECT_THAT(choice.unmatched(), ElementsAre("9-", "scael"));
  for (const char* text : {"", ",", "-3", "2-1", "1x", "k@", "@1", "k@x", "99999999999999999999"}) {
    EXPECT_THAT(runtime::error_from([&] { LaunchChoice{text}; }), HasSubstr("--time-only: expected")) << text;
  }
}

}  // namespace
}  // namespace lanewise::sampling
