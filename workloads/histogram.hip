// Counts bytes with atomics, first in LDS and then in memory. The input is skewed, so lanes collide on the low bins.
#include "workload.h"

constexpr int kBins = 256;
constexpr int kBytesPerItem = 16;

__global__ void histogram(const unsigned char* bytes, int count, unsigned* bins) {
  __shared__ unsigned local_bins[kBins];
  local_bins[threadIdx.x] = 0;
  __syncthreads();

  for (int i = global_index(); i < count; i += gridDim.x * kBins) atomicAdd(&local_bins[bytes[i]], 1);
  __syncthreads();

  const unsigned seen = local_bins[threadIdx.x];
  if (seen != 0) atomicAdd(&bins[threadIdx.x], seen);
}

int main(int argc, char** argv) {
  int size = 1 << 20;
  parse_arguments(argc, argv, {{"--size", &size}});

  Random random;
  std::vector<unsigned char> bytes(size);
  std::vector<unsigned> expected(kBins);
  for (unsigned char& byte : bytes) {
    byte = random.below(1 + random.below(kBins));
    ++expected[byte];
  }

  DeviceArray<unsigned char> device_bytes(bytes);
  DeviceArray<unsigned> bins(kBins);
  histogram<<<blocks_for(size, kBins * kBytesPerItem), kBins>>>(device_bytes, size, bins);
  return verify("histogram", bins.read(), expected);
}
