// The cost of atomics, fences and launches.
#include "micro.h"

constexpr int kSteps = 128;
constexpr int kFullGroup = 1024;

// Two work-groups take turns to raise the counter.
__global__ void hand_off(int* counter, long long* cycles) {
  const long long taken = group_cycles([&] {
    for (int turn = blockIdx.x; turn < kSteps; turn += 2) {
      while (atomicCAS(counter, turn, turn + 1) != turn) continue;
    }
  });
  if (blockIdx.x == 1) *cycles = taken;
}

__global__ void fences(int* counter, long long* cycles) {
  *cycles = group_cycles([&] {
#pragma nounroll
    for (int step = 1; step <= kSteps; ++step) {
      *counter = step;
      __threadfence();
    }
  });
}

// The compiler cannot tell that a stride of 0 gives every lane one address, and so cannot combine the lanes.
__global__ void __launch_bounds__(kFullGroup) add_in_memory(int* counters, int stride, long long* cycles) {
  int* counter = &counters[threadIdx.x * stride];
  const long long taken = group_cycles([&] {
    for (int step = 0; step < kSteps; ++step) atomicAdd(counter, 1);
    __threadfence();
  });
  if (threadIdx.x == 0) *cycles = taken;
}

__global__ void __launch_bounds__(kFullGroup) add_in_lds(int* total, int stride, long long* cycles) {
  __shared__ int counters[kFullGroup];
  counters[threadIdx.x] = 0;
  int* counter = &counters[threadIdx.x * stride];
  const long long taken = group_cycles([&] {
    for (int step = 0; step < kSteps; ++step) atomicAdd(counter, 1);
  });
  if (threadIdx.x == 0) *cycles = taken, *total = counters[0];
}

__global__ void add_vectors(const int* a, const int* b, int* sum) {
  sum[global_index()] = a[global_index()] + b[global_index()];
}

__global__ void nothing() {}

void measure_atomics(Table& table) {
  DeviceArray<int> counters(kFullGroup);
  DeviceArray<long long> cycles(1);
  const auto cycles_per_step = [&](const char* name, int first_counter) {
    table.expect(counters.read()[0] == first_counter, name);
    counters.clear();
    return static_cast<double>(cycles.read()[0]) / kSteps;
  };
  const double ns_per_cycle = 1e6 / device_properties().clockRate;
  const auto latency = [&](const char* name, Published published) {
    table.add(name, cycles_per_step(name, kSteps) * ns_per_cycle, "ns", published);
  };
  hand_off<<<2, 1>>>(counters, cycles);
  latency("A hand-off between two work-groups", {116, 202.5});
  fences<<<1, 1>>>(counters, cycles);
  latency("A store and a fence", {115, 317});

  const auto rate = [&](const char* name, auto kernel, int stride, Published published) {
    kernel<<<1, kFullGroup>>>(counters, stride, cycles);
    table.add(name, cycles_per_step(name, stride == 0 ? kSteps * kFullGroup : kSteps) * kWave / kFullGroup, "cycles",
              published);
  };
  rate("A wave's atomic, adjacent dwords", add_in_memory, 1, {});
  rate("A wave's atomic, one dword", add_in_memory, 0, {});
  rate("A wave's LDS atomic, adjacent dwords", add_in_lds, 1, {});
  rate("A wave's LDS atomic, one dword", add_in_lds, 0, {64});
}

void measure_launches(Table& table) {
  const std::vector<int> values = Random().integers(1024, 100);
  DeviceArray<int> terms(values), sums(values.size());
  const auto add = [&](int launches) {
    return microseconds([&] {
      for (int i = 0; i < launches; ++i) add_vectors<<<4, 256>>>(terms, terms, sums);
    });
  };
  add(1);
  table.add("A sum of 1,024 elements, between events", add(1), "us", {4.2});
  table.add("Each further one", (add(11) - add(1)) / 10, "us");
  table.expect(sums.read().back() == 2 * values.back(), "A sum of 1,024 elements");

  constexpr int kGroups = 1 << 14;
  const auto dispatch = [](int groups) { return microseconds([&] { nothing<<<groups, 256>>>(); }); };
  table.add("An empty work-group of 256 items", 1e3 * (dispatch(2 * kGroups) - dispatch(kGroups)) / kGroups, "ns",
            {0.48});
}

int main(int argc, char** argv) {
  Table table;
  parse_arguments(argc, argv, {{"--tolerance", &table.tolerance_percent}});
  measure_atomics(table);
  measure_launches(table);
  return table.exit_status();
}
