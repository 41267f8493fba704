// The bandwidth of each level of memory, and what conflicts between the LDS's banks cost.
#include <string>

#include "micro.h"

constexpr int kFullGroup = 1024;
constexpr int kUnroll = 16;
constexpr int kRounds = 32;
constexpr int kWaveAccesses = kFullGroup / kWave * kUnroll * kRounds;  // On one compute unit.
constexpr int kTileVectors = kUnroll * kWave;
constexpr int kBanks = 32;

struct Timed {
  long long cycles;
  float sum;
};

template <int kStep, class T>
__device__ Timed timed_reads(const T* values, int first) {
  T sum = 0;
  const long long cycles = group_cycles([&] {
#pragma nounroll
    for (int round = 0; round < kRounds; ++round) {
      const T* from = values + opaque(first);
#pragma unroll
      for (int i = 0; i < kUnroll; ++i) sum += from[i * kStep];
    }
    sum = opaque(sum);
  });
  const Float4 parts = sum;
  return {cycles, (parts.x + parts.y + parts.z + parts.w) / 4};
}

__device__ Timed timed_writes(Float4* tile) {
  const long long cycles = group_cycles([&] {
#pragma nounroll
    for (int round = 0; round < kRounds; ++round) {
      Float4* to = tile + opaque(threadIdx.x % kWave);
#pragma unroll
      for (int i = 0; i < kUnroll; ++i) to[i * kWave] = 1;
    }
  });
  return {cycles, tile[threadIdx.x].x * kUnroll * kRounds};
}

__global__ void __launch_bounds__(kFullGroup) use_l1(Float4* tile, Timed* results) {
  const Timed writes = timed_writes(tile);
  const Timed reads = timed_reads<kWave>(tile, threadIdx.x % kWave);
  if (threadIdx.x == 0) results[0] = reads, results[1] = writes;
}

__global__ void __launch_bounds__(kFullGroup) use_lds(Timed* results) {
  __shared__ Float4 tile[kTileVectors];
  const Timed writes = timed_writes(tile);
  const Timed reads = timed_reads<kWave>(tile, threadIdx.x % kWave);
  if (threadIdx.x == 0) results[0] = reads, results[1] = writes;
}

__global__ void __launch_bounds__(kFullGroup) read_lds_strided(int stride, Timed* results) {
  __shared__ float ones[3 * kFullGroup];
  for (int i = 0; i < 3; ++i) ones[i * kFullGroup + threadIdx.x] = 1;
  const Timed reads = timed_reads<kBanks>(ones, threadIdx.x % kWave * stride);
  if (threadIdx.x == 0) results[0] = reads;
}

// In a stream each group moves one block, and the groups go round the buffer from block `first`.
constexpr int kGroup = 256;
constexpr int kBlockVectors = 4 * kGroup;
constexpr size_t kBlockBytes = kBlockVectors * sizeof(Float4);

__global__ void read_stream(const Float4* data, unsigned first, unsigned blocks, int* wrong) {
  const Float4* from = data + size_t{(first + blockIdx.x) % blocks} * kBlockVectors + threadIdx.x;
  const Float4 sum = from[0] + from[kGroup] + from[2 * kGroup] + from[3 * kGroup];
  if (sum.x + sum.y + sum.z + sum.w != 16) *wrong = 1;
}

__global__ void write_stream(Float4* data, unsigned first, unsigned blocks) {
  Float4* to = data + size_t{(first + blockIdx.x) % blocks} * kBlockVectors + threadIdx.x;
  for (int i = 0; i < 4; ++i) to[i * kGroup] = 1;
}

void measure_compute_unit(Table& table) {
  DeviceArray<Timed> results(2);
  const auto cycles_each = [&](const char* name, int index) {
    const Timed timed = results.read()[index];
    table.expect(timed.sum == kUnroll * kRounds, name);
    return static_cast<double>(timed.cycles) / kWaveAccesses;
  };
  const auto rate = [&](const char* name, int index, Published published) {
    table.add(name, kWave * sizeof(Float4) / cycles_each(name, index), "bytes/cycle", published);
  };

  use_lds<<<1, kFullGroup>>>(results);
  rate("LDS, read", 0, {128});
  rate("LDS, write", 1, {74});
  const auto conflicts = [&](const char* name, int stride, Published published) {
    read_lds_strided<<<1, kFullGroup>>>(stride, results);
    table.add(name, cycles_each(name, 0), "cycles", published);
  };
  conflicts("LDS, a wave reads one dword", 0, {2});
  conflicts("LDS, a wave reads adjacent dwords", 1, {2});
  conflicts("LDS, a wave reads every 2nd dword", 2, {4});
  conflicts("LDS, a wave reads every 8th dword", 8, {16});
  conflicts("LDS, a wave reads every 32nd dword", 32, {64});

  DeviceArray<Float4> tile(kTileVectors);
  use_l1<<<1, kFullGroup>>>(tile, results);
  rate("Vector L1, read", 0, {128});
  rate("Vector L1, write", 1, {128});
}

// Groups go to the dies in turn. With a multiple of this many blocks, a block stays with one of 6 or 8 dies.
constexpr unsigned kDieMultiple = 24;
constexpr unsigned kShortGroups = 80 * kDieMultiple;
constexpr unsigned kExtraGroups = 160 * kDieMultiple;

// A rate is that of a longer launch less a shorter one, so their fixed costs drop out.
void measure_streams(Table& table, const std::string& level, size_t buffer_bytes, Published read, Published write) {
  const unsigned blocks = buffer_bytes / kBlockBytes / kDieMultiple * kDieMultiple;
  DeviceArray<Float4> data(size_t{blocks} * kBlockVectors);
  DeviceArray<int> wrong(1);
  unsigned next = 0;
  const auto gib_per_second = [&](auto launch) {
    const auto go_on = [&](unsigned groups) {
      const double time = microseconds([&] { launch(groups); });
      next = (next + groups) % blocks;
      return time;
    };
    go_on(blocks);
    const double short_us = go_on(kShortGroups);
    const double extra_us = go_on(kShortGroups + kExtraGroups) - short_us;
    return kExtraGroups * kBlockBytes / extra_us * 1e6 / (1 << 30);
  };
  const double writes = gib_per_second([&](unsigned groups) { write_stream<<<groups, kGroup>>>(data, next, blocks); });
  const double reads =
      gib_per_second([&](unsigned groups) { read_stream<<<groups, kGroup>>>(data, next, blocks, wrong); });
  table.expect(wrong.read()[0] == 0, level.c_str());
  table.add((level + ", read").c_str(), reads, "GiB/s", read);
  table.add((level + ", write").c_str(), writes, "GiB/s", write);
}

int main(int argc, char** argv) {
  Table table;
  int cache_mib = 256;  // The Infinity Cache.
  parse_arguments(argc, argv, {{"--tolerance", &table.tolerance_percent}, {"--cache", &cache_mib}});
  require(cache_mib >= 64, "--cache must be at least 64");

  measure_compute_unit(table);
  measure_streams(table, "L2", 16 * kMiB, {14483}, {7165});
  measure_streams(table, "Infinity Cache", 48 * kMiB, {}, {});
  measure_streams(table, "HBM", cache_mib * kMiB * 3 / 2, {3023}, {3285});
  return table.exit_status();
}
