// Sums an array: within a wave by shuffles, across a work-group through LDS, and across work-groups by an atomic.
#include "workload.h"

constexpr int kBlock = 256;
constexpr int kValuesPerItem = 8;

__global__ void reduction(const int* values, int count, unsigned* total) {
  __shared__ unsigned wave_sums[kBlock / warpSize];

  unsigned sum = 0;
  for (int i = global_index(); i < count; i += gridDim.x * kBlock) sum += values[i];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x % warpSize == 0) wave_sums[threadIdx.x / warpSize] = sum;
  __syncthreads();

  if (threadIdx.x != 0) return;
  for (int wave = 1; wave < kBlock / warpSize; ++wave) sum += wave_sums[wave];
  atomicAdd(total, sum);
}

int main(int argc, char** argv) {
  int size = 1 << 20;
  parse_arguments(argc, argv, {{"--size", &size}});

  const std::vector<int> values = Random().integers(size, 1000);
  DeviceArray<int> device_values(values);
  DeviceArray<unsigned> total(1);
  reduction<<<blocks_for(size, kBlock * kValuesPerItem), kBlock>>>(device_values, size, total);

  unsigned expected = 0;
  for (const int value : values) expected += value;
  return verify("reduction", total.read(), {expected});
}
