// The plain classes, against cycle counts worked out by hand.
#include <gmock/gmock.h>

#include <functional>
#include <set>

#include "sim/config/config.h"
#include "sim/core/lds_banks.h"
#include "sim/memory/access_pipe.h"
#include "sim/memory/l2_cache.h"
#include "sim/memory/memory_channel.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using namespace memory;
using exec::Direction;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(TagArray, ReplacesTheLeastRecentlyUsedAtAnyAssociativity) {
  for (const u32 ways : {1, 3, 16, 20, 64, 128}) {
    TagArray tags(ways, ways, config::Replacement::Lru);
    std::vector<Line> newest_last;
    u32 random = 1;
    for (int step = 0; step < 3000; ++step) {
      random = random * 1664525 + 1013904223;
      const Line line = (random >> 8) % (2 * ways);
      const bool expected = std::erase(newest_last, line) > 0;
      if (random >> 29 == 0) {
        tags.remove(line);
        continue;
      }
      CacheSet set = tags.set_of(line);
      ASSERT_EQ(set.use(line) != nullptr, expected) << ways << " ways, step " << step;
      if (!expected) set.fill(line);
      if (newest_last.size() == ways) newest_last.erase(newest_last.begin());
      newest_last.push_back(line);
    }
  }
}

TEST(Divisor, IsExactAtTheEdges) {
  for (const u32 divisor : {1U, 2U, 3U, 7U, 16U, 38U, 65537U, 0x8000'0001U, ~0U}) {
    const u32 last_multiple = ~0U / divisor * divisor;
    for (const u32 dividend : {0U, divisor - 1, divisor, last_multiple - 1, last_multiple, ~0U}) {
      EXPECT_EQ(dividend / Divisor(divisor), dividend / divisor) << dividend << " / " << divisor;
    }
  }
}

TEST(Spread, DealsRunsEvenlyAndScattersStrides) {
  std::vector<u32> uses(6);
  for (u32 index = 60; index < 120; ++index) ++uses.at(spread(index, 6));
  EXPECT_THAT(uses, testing::Each(10));
  for (u32 stride = 1; stride <= 1 << 16; stride *= 2) {
    std::set<u32> places;
    for (u32 step = 0; step < 128; ++step) places.insert(spread(step * stride, 16));
    EXPECT_GE(places.size(), 14) << stride;
  }
}

TEST(Throughput, KeepsFractionsOfCycles) {
  Throughput link;
  std::vector<Cycles> starts;
  for (const Cycles time : {10, 10, 10, 10, 20}) starts.push_back(link.take(time, to_ticks(1.5)));
  EXPECT_THAT(starts, ElementsAre(10, 11, 13, 14, 20));
}

TEST(TimeOrder, IsStableOverShortAndLongSpans) {
  for (const Cycles late : {Cycles{9}, Cycles{1} << 40}) {
    std::vector<Response> messages = {{late, 0}, {7, 1}, {late, 2}, {5, 3}, {7, 4}};
    TimeOrder<Response>().sort(messages);
    std::vector<u16> slots;
    for (const Response& message : messages) slots.push_back(message.slot);
    EXPECT_THAT(slots, ElementsAre(3, 1, 4, 0, 2));
  }
}

TEST(L1Cache, MergesAMissAndStallsWhenItsQueueIsFull) {
  Cycles wake = kNever;
  L1Cache cache(L1Cache::vector_shape(machine({"vector_l1.miss_queue=1"})), wake);
  AccessPipe pipe(cache, 2);
  std::array<Completion, 3> loads;
  const std::array<u64, 3> lines = {0, 0, 128};
  for (size_t i = 0; i < 3; ++i) {
    pipe.push({.completion = &loads[i]}, {&lines[i], 1}, 0, 4);
    pipe.advance(0, 100);
  }
  EXPECT_EQ(cache.port().requests.size(), 1);
  EXPECT_EQ(pipe.next_event(), kNever);

  cache.port().answer(0, 127);
  EXPECT_EQ(wake, 241);
  cache.receive();
  pipe.advance(241, 400);
  EXPECT_EQ(loads[0].time, 241);
  EXPECT_EQ(loads[1].time, 241);
  EXPECT_EQ(loads[2].missing_lines, 1);
  EXPECT_EQ(cache.port().requests.back().time, 241);
  EXPECT_EQ(cache.traffic()[0].hits, 1);
}

// One channel of one line, in front of a memory that takes 500 cycles.
std::vector<Cycles> l2_answers(std::vector<std::string> settings, const std::vector<Request>& requests) {
  settings.insert(settings.end(), {"l2.channels=1", "l2.ways=1", "l2.size_bytes=128", "l2.read_bytes_per_cycle=32",
                                   "l2.write_bytes_per_cycle=16", "l2.latency_cycles=100"});
  L2Cache cache(machine(settings), 0);
  Cycles wake = kNever;
  Port port{.wake = &wake, .requests = {requests.begin(), requests.end()}};
  cache.connect(port);
  for (Cycles begin = 0; begin < 2000; begin += 100) {
    cache.run(begin, begin + 100);
    for (Transfer& transfer : cache.transfers()) {
      transfer.time += 500;
      cache.complete(transfer);
    }
    cache.finish_quantum();
  }
  std::vector<Cycles> times;
  for (const Response& response : port.responses) times.push_back(response.time);
  return times;
}

Request read(Line line) { return {.line = line, .bytes = 128}; }
Request write(Line line) { return {.line = line, .bytes = 128, .operation = Operation::Write}; }

TEST(L2Cache, ServesAtItsRatesAndAllocatesWritesWithoutFetching) {
  EXPECT_THAT(l2_answers({}, {write(1), read(1), read(1)}), ElementsAre(100, 108, 112));
}

TEST(L2Cache, MakesAHitWaitForItsLine) { EXPECT_THAT(l2_answers({}, {read(1), read(1)}), ElementsAre(600, 600)); }

TEST(L2Cache, IsLimitedByTheFabricAndByItsMissQueue) {
  EXPECT_THAT(l2_answers({"l2.fabric_bytes_per_cycle=4"}, {read(1), read(2), read(3)}), ElementsAre(600, 632, 664));
  EXPECT_THAT(l2_answers({"l2.miss_queue=2"}, {read(1), read(2), read(3)}), ElementsAre(600, 1100, 1600));
}

TEST(MemoryChannel, WritesADirtyVictimBackThroughHbm) {
  // A line takes 2 cycles in the cache and 10 in HBM.
  MemoryChannel channel(machine({"gpu.clock_mhz=1000", "hbm.channels=1", "hbm.gigabytes_per_second=12.8",
                                 "infinity_cache.ways=1", "infinity_cache.size_bytes=128"}));
  EXPECT_EQ(channel.transfer(1, true, 0), 253);
  EXPECT_EQ(channel.transfer(1, false, 0), 2 + 253);
  EXPECT_EQ(channel.transfer(2, false, 0), 4 + 253 + 372);
  EXPECT_EQ(channel.transfer(3, false, 0), 24 + 253 + 372);
  stats::MemoryTraffic traffic;
  channel.take_traffic(traffic);
  EXPECT_EQ(traffic[stats::Level::InfinityCache], (stats::Traffic{4, 1, 512}));
  EXPECT_EQ(traffic[stats::Level::Hbm].bytes, 384);
}

TEST(LdsBanks, CountsConflictsWithinPhases) {
  core::LdsBanks banks(32);
  const auto cycles = [&](Direction direction, u8 bytes, const std::function<u32(u32)>& address, u64 lanes = ~u64{0}) {
    exec::Access access{.lds_lanes = lanes, .lds_parts = 1};
    for (u32 lane = 0; lane < 64; ++lane) access.lds_addresses[lane] = address(lane);
    return banks.time(0, {.direction = direction, .lane_bytes = bytes}, access).cycles;
  };
  EXPECT_EQ(cycles(Direction::Load, 4, [](u32 lane) { return 4 * lane; }), 2);
  EXPECT_EQ(cycles(Direction::Load, 4, [](u32 lane) { return 8 * lane; }), 4);
  EXPECT_EQ(cycles(Direction::Load, 4, [](u32 lane) { return 128 * lane; }), 64);
  EXPECT_EQ(cycles(Direction::Load, 4, [](u32 lane) { return 128 * lane; }, 0b111), 3);
  EXPECT_EQ(cycles(Direction::Load, 4, [](u32 lane) { return 132 * lane; }), 2);
  EXPECT_EQ(cycles(Direction::Load, 1, [](u32 lane) { return lane; }), 2);
  EXPECT_EQ(cycles(Direction::Load, 4, [](u32 lane) { return lane / 16 * 128; }), 4);
  EXPECT_EQ(cycles(Direction::Atomic, 4, [](u32 lane) { return lane / 16 * 128; }), 64);
  EXPECT_EQ(cycles(Direction::Load, 8, [](u32 lane) { return 8 * lane; }), 4);
  // Lanes 0-3 and 4-7 share banks, as do 16-19 and 20-23. Only a read pairs 0-3 with 20-23.
  const auto halves = [](u32 lane) { return lane / 4 * 128 + lane % 4 * 16 + lane % 32 / 16 * 64; };
  EXPECT_EQ(cycles(Direction::Load, 16, halves), 8);
  EXPECT_EQ(cycles(Direction::Store, 16, halves), 16);
}

TEST(Machine, KeepsItsBytesAndWorkItemsAsWavesNarrow) {
  EXPECT_EQ(config::target_of(machine({}, "mi300a")), isa::Target());
  const isa::Target narrow = config::target_of(machine({"cu.wave_size=16"}));
  EXPECT_EQ(narrow.wave_slots_per_simd, 32);
  EXPECT_EQ(narrow.vgprs_per_simd, 2048);
}

TEST(Machine, IsRefusedIfImpossible) {
  const auto conflict = [](const std::function<void(config::Machine&)>& change) {
    config::Machine changed = machine();
    change(changed);
    const auto conflicts = config::machine_conflicts(changed);
    return conflicts.empty() ? "" : conflicts.front().message;
  };
  EXPECT_THAT(config::machine_conflicts(machine({}, "mi300x")), IsEmpty());
  EXPECT_THAT(conflict([](auto& m) { m = {}; }), HasSubstr("gpu.xcds is not set"));
  EXPECT_THAT(conflict([](auto& m) { m.cu.wave_size = 48; }), HasSubstr("try 8, 16, 32 or 64"));
  EXPECT_THAT(conflict([](auto& m) { m.l2.ways = 12; }), HasSubstr("must be a multiple of 3072"));
  EXPECT_THAT(conflict([](auto& m) { m.stepping.quantum_cycles = 176; }), HasSubstr("at most 175"));
  EXPECT_THAT(conflict([](auto& m) { m.infinity_cache.size_bytes = u64{16} << 30; }), HasSubstr("8388608 sets"));
  EXPECT_THAT(conflict([](auto& m) { m.cu.wave_size = 8, m.cu.wave_slots = 9; }), HasSubstr("72 slots"));
}

}  // namespace
}  // namespace lanewise::timing_test
