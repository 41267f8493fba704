// A bitonic sorting network. Short strides run in LDS and long ones in memory; whether a pair swaps depends on the
// data.
#include <algorithm>

#include "workload.h"

constexpr int kBlock = 256;
constexpr int kChunk = 2 * kBlock;

// Orders one pair of keys. `keys` starts at `first` in the whole array, where runs of length `run` go up and down in
// turn.
__device__ void order_pair(int* keys, int first, int pair, int stride, int run) {
  const int low = 2 * pair - (pair & (stride - 1));
  const bool ascending = ((first + low) & run) == 0;
  const int a = keys[low], b = keys[low + stride];
  if ((a > b) != ascending) return;
  keys[low] = b;
  keys[low + stride] = a;
}

// Does every step that stays within a chunk, for runs from `first_run` to `last_run`.
__global__ void sort_in_lds(int* keys, int first_run, int last_run) {
  __shared__ int chunk[kChunk];
  const int first = blockIdx.x * kChunk;
  for (int i = threadIdx.x; i < kChunk; i += kBlock) chunk[i] = keys[first + i];
  for (int run = first_run; run <= last_run; run *= 2) {
    for (int stride = min(run, kChunk) / 2; stride > 0; stride /= 2) {
      __syncthreads();
      order_pair(chunk, first, threadIdx.x, stride, run);
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kChunk; i += kBlock) keys[first + i] = chunk[i];
}

__global__ void merge_in_memory(int* keys, int stride, int run) { order_pair(keys, 0, global_index(), stride, run); }

int main(int argc, char** argv) {
  int size = 1 << 15;
  parse_arguments(argc, argv, {{"--size", &size}});
  require(size >= kChunk && size <= 1 << 28 && (size & (size - 1)) == 0,
          "--size must be a power of two from 512 to 268435456");

  std::vector<int> keys = Random().integers(size, 1 << 30);
  DeviceArray<int> device_keys(keys);

  const int chunks = size / kChunk;
  sort_in_lds<<<chunks, kBlock>>>(device_keys, 2, kChunk);
  for (int run = 2 * kChunk; run <= size; run *= 2) {
    for (int stride = run / 2; stride >= kChunk; stride /= 2) {
      merge_in_memory<<<chunks, kBlock>>>(device_keys, stride, run);
    }
    sort_in_lds<<<chunks, kBlock>>>(device_keys, run, run);
  }

  std::sort(keys.begin(), keys.end());
  return verify("bitonic_sort", device_keys.read(), keys);
}
