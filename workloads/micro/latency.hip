// The load-to-use time of each level of memory, from one wave that follows a ring of pointers.
#include "micro.h"

#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))

using Address = unsigned long long;

constexpr int kUnroll = 64;

struct Chase {
  long long cycles;
  Address end;
};

template <class Pointer, class Value>
__device__ Value follow(Value at, int steps) {
#pragma nounroll
  for (int step = 0; step < steps; step += kUnroll) {
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) at = *(Pointer)(size_t)at;
  }
  return at;
}

template <class Pointer, class Value>
__device__ Chase timed_lap(Value at, int steps) {
  const long long cycles = group_cycles([&] { at = opaque(follow<Pointer>(at, steps)); });
  return {cycles, at};
}

// Between its two laps it reads `zeros`, which pushes the ring out of every cache that is smaller.
__global__ void chase_vector(Address ring, int steps, const int* zeros, size_t zero_bytes, Chase* result) {
  Address at = follow<GLOBAL const Address*>(opaque(ring), steps);
#pragma unroll 8
  for (size_t line = threadIdx.x; line < zero_bytes / kLineBytes; line += kWave) {
    at += zeros[line * (kLineBytes / sizeof(int))];
  }
  *result = timed_lap<GLOBAL const Address*>(opaque(at), steps);
}

__global__ void chase_scalar(Address ring, int steps, Chase* result) {
  const Address at = follow<CONSTANT const Address*>(ring, steps);
  *result = timed_lap<CONSTANT const Address*>(at, steps);
}

__global__ void chase_lds(int steps, Chase* result) {
  __shared__ unsigned ring[kWave];
  const auto first = (unsigned)(size_t)(LOCAL unsigned*)ring;
  ring[threadIdx.x] = first + (threadIdx.x + 1) % kWave * sizeof(unsigned);
  *result = timed_lap<LOCAL const unsigned*>(opaque(first), steps);
  result->end -= first;
}

class Ring {
 public:
  explicit Ring(int lines) : words_(lines * kWordsPerLine) {
    std::vector<Address> next(lines * kWordsPerLine);
    for (int line = 0; line < lines; ++line) next[line * kWordsPerLine] = start() + (line + 1) % lines * kLineBytes;
    check(hipMemcpy(words_, next.data(), next.size() * sizeof(Address), hipMemcpyHostToDevice));
  }

  Address start() const { return reinterpret_cast<Address>(static_cast<Address*>(words_)); }

 private:
  static constexpr int kWordsPerLine = kLineBytes / sizeof(Address);

  DeviceArray<Address> words_;
};

int main(int argc, char** argv) {
  Table table;
  int cache_mib = 256;  // The Infinity Cache.
  parse_arguments(argc, argv, {{"--tolerance", &table.tolerance_percent}, {"--cache", &cache_mib}});
  require(cache_mib >= 32, "--cache must be at least 32");

  DeviceArray<Chase> result(1);
  const auto report = [&](const char* name, int steps, Address end, Published published) {
    const Chase chase = result.read()[0];
    table.expect(chase.end == end, name);
    table.add(name, static_cast<double>(chase.cycles) / steps, "cycles", published);
  };

  chase_lds<<<1, kWave>>>(4 * kWave, result);
  report("LDS", 4 * kWave, 0, {48});

  constexpr int kFewLines = 128;
  constexpr int kManyLines = 1024;
  const Ring small(kFewLines), large(kManyLines);
  chase_scalar<<<1, kWave>>>(small.start(), kFewLines, result);
  report("Scalar L1", kFewLines, small.start(), {48});
  chase_scalar<<<1, kWave>>>(large.start(), kManyLines, result);
  report("L2, scalar load", kManyLines, large.start(), {175});

  const size_t beyond_cache = cache_mib * kMiB * 5 / 4;
  DeviceArray<int> zeros(beyond_cache / sizeof(int));
  const auto level = [&](const char* name, size_t zero_bytes, Published published) {
    chase_vector<<<1, kWave>>>(small.start(), kFewLines, zeros, zero_bytes, result);
    report(name, kFewLines, small.start(), published);
  };
  level("Vector L1", 0, {112});
  level("L2", 128 * kKiB, {266});
  level("Infinity Cache", 8 * kMiB, {494});
  level("HBM", beyond_cache, {866});
  return table.exit_status();
}
