// What the micro-benchmarks share. They measure from inside the program, as they would on hardware.
#pragma once

#include "../workload.h"

constexpr int kWave = 64;
constexpr int kLineBytes = 128;
constexpr size_t kKiB = 1 << 10;
constexpr size_t kMiB = 1 << 20;

using Float4 = float __attribute__((ext_vector_type(4)));

// Hides a value from the optimiser, so that work on it is neither merged nor moved.
template <class T>
__device__ T opaque(T value) {
  asm volatile("" : "+v"(value));
  return value;
}

// The cycles from when all of a group's waves have arrived until all have done `work`.
template <class Work>
__device__ long long group_cycles(Work work) {
  __syncthreads();
  const long long start = clock64();
  work();
  __syncthreads();
  return clock64() - start;
}

template <class Work>
double microseconds(Work work) {
  hipEvent_t start, stop;
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));
  check(hipEventRecord(start));
  work();
  check(hipEventRecord(stop));
  check(hipEventSynchronize(stop));
  float milliseconds = 0;
  check(hipEventElapsedTime(&milliseconds, start, stop));
  check(hipEventDestroy(start));
  check(hipEventDestroy(stop));
  return 1e3 * milliseconds;
}

inline hipDeviceProp_t device_properties() {
  hipDeviceProp_t properties;
  check(hipGetDeviceProperties(&properties, 0));
  return properties;
}

// What has been published for the hardware: nothing, a figure or a range.
struct Published {
  double low = 0;
  double high = low;
};

// Prints each figure. A wrong answer always fails the run, and with --tolerance so does a figure too far from the
// published one.
class Table {
 public:
  int tolerance_percent = 0;

  void add(const char* name, double value, const char* unit, Published published = {}) {
    std::printf("%-42s %9.2f %-12s", name, value, unit);
    if (published.low > 0) compare(value, published);
    std::printf("\n");
  }

  void expect(bool right, const char* name) {
    if (!right) std::printf("%s: the answer is wrong\n", name);
    failed_ |= !right;
  }

  int exit_status() const { return failed_ ? 1 : 0; }

 private:
  void compare(double value, Published published) {
    const double percent = 100 * (value / std::fmin(std::fmax(value, published.low), published.high) - 1);
    const bool too_far = tolerance_percent > 0 && !(std::fabs(percent) <= tolerance_percent);
    std::printf(" %+5.1f%% from %g", percent, published.low);
    if (published.high != published.low) std::printf(" to %g", published.high);
    if (too_far) std::printf(", which is too far");
    failed_ |= too_far;
  }

  bool failed_ = false;
};
