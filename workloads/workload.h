// What the workloads share: arguments, device arrays, random inputs and the comparison with the CPU's answer.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

struct Argument {
  const char* flag;
  int* value;
};

[[noreturn]] inline void exit_with_usage(const char* problem, std::initializer_list<Argument> known) {
  std::fprintf(stderr, "bad argument '%s'; this workload takes these, each with a positive number:", problem);
  for (const Argument& argument : known) std::fprintf(stderr, " %s", argument.flag);
  std::fprintf(stderr, "\n");
  std::exit(2);
}

// Reads `--flag NUMBER` pairs.
inline void parse_arguments(int argc, char** argv, std::initializer_list<Argument> known) {
  for (int i = 1; i < argc; i += 2) {
    const Argument* match = known.begin();
    while (match != known.end() && std::strcmp(match->flag, argv[i]) != 0) ++match;
    if (match == known.end() || i + 1 == argc) exit_with_usage(argv[i], known);
    char* end = nullptr;
    const long value = std::strtol(argv[i + 1], &end, 10);
    if (*end != '\0' || value <= 0 || value > 1 << 30) exit_with_usage(argv[i + 1], known);
    *match->value = static_cast<int>(value);
  }
}

inline void require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", rule);
  std::exit(2);
}

inline void check(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "HIP error: %s\n", hipGetErrorString(status));
  std::exit(1);
}

inline int blocks_for(int items, int block) { return (items + block - 1) / block; }

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_(count) {
    check(hipMalloc(&data_, bytes()));
    clear();
  }
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    check(hipMalloc(&data_, bytes()));
    check(hipMemcpy(data_, values.data(), bytes(), hipMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { check(hipFree(data_)); }

  operator T*() const { return data_; }
  void clear() { check(hipMemset(data_, 0, bytes())); }

  std::vector<T> read() const {
    check(hipGetLastError());
    std::vector<T> values(count_);
    check(hipMemcpy(values.data(), data_, bytes(), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  T* data_ = nullptr;
  size_t count_;
};

// A 64-bit linear congruential generator, so that inputs are the same with every C++ library.
class Random {
 public:
  unsigned next() {
    state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
    return state_ >> 32;
  }
  int below(int limit) { return next() % limit; }
  float between(float low, float high) { return low + (high - low) * (next() >> 8) * 0x1p-24f; }

  std::vector<int> integers(size_t count, int limit) {
    std::vector<int> values(count);
    for (int& value : values) value = below(limit);
    return values;
  }
  std::vector<float> floats(size_t count, float low, float high) {
    std::vector<float> values(count);
    for (float& value : values) value = between(low, high);
    return values;
  }

 private:
  unsigned long long state_ = 1;
};

// Gives the exit status. The tolerance is relative for values above 1, and absolute for the rest.
template <class T>
int verify(const char* name, const std::vector<T>& gpu, const std::vector<T>& cpu, double tolerance = 0) {
  size_t wrong = 0;
  for (size_t i = 0; i < cpu.size(); ++i) {
    const double actual = gpu.at(i), expected = cpu[i];
    if (actual == expected || std::fabs(actual - expected) <= tolerance * std::fmax(1.0, std::fabs(expected))) continue;
    if (wrong++ == 0) std::printf("%s: value %zu is %.17g, but the CPU has %.17g\n", name, i, actual, expected);
  }
  if (wrong == 0) std::printf("%s: the answer matches the CPU's\n", name);
  if (wrong != 0) std::printf("%s: %zu of %zu values are wrong\n", name, wrong, cpu.size());
  return wrong == 0 ? 0 : 1;
}

inline std::vector<float> multiply_on_cpu(const std::vector<float>& a, const std::vector<float>& b, int rows, int depth,
                                          int columns) {
  std::vector<float> c(static_cast<size_t>(rows) * columns);
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < depth; ++k) {
      for (int column = 0; column < columns; ++column) {
        c[row * columns + column] += a[row * depth + k] * b[k * columns + column];
      }
    }
  }
  return c;
}
