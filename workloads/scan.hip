// An exclusive prefix sum, by a tree in LDS. Each level halves the active lanes and doubles the stride between banks.
#include "workload.h"

constexpr int kBlock = 256;
constexpr int kChunk = 2 * kBlock;

// Scans each chunk in place, and keeps its total.
__global__ void scan_chunks(unsigned* values, int count, unsigned* totals) {
  __shared__ unsigned tree[kChunk];
  const int item = threadIdx.x;
  const int first = blockIdx.x * kChunk;
  for (int i = item; i < kChunk; i += kBlock) tree[i] = first + i < count ? values[first + i] : 0;

  for (int stride = 1; stride < kChunk; stride *= 2) {
    __syncthreads();
    const int right = (item + 1) * 2 * stride - 1;
    if (right < kChunk) tree[right] += tree[right - stride];
  }
  if (item == 0) {
    totals[blockIdx.x] = tree[kChunk - 1];
    tree[kChunk - 1] = 0;
  }
  for (int stride = kChunk / 2; stride > 0; stride /= 2) {
    __syncthreads();
    const int right = (item + 1) * 2 * stride - 1;
    if (right >= kChunk) continue;
    const unsigned left_sum = tree[right - stride];
    tree[right - stride] = tree[right];
    tree[right] += left_sum;
  }
  __syncthreads();

  for (int i = item; i < kChunk && first + i < count; i += kBlock) values[first + i] = tree[i];
}

__global__ void add_offsets(unsigned* values, int count, const unsigned* offsets) {
  const int i = global_index();
  if (i < count) values[i] += offsets[i / kChunk];
}

void scan(unsigned* values, int count) {
  const int chunks = blocks_for(count, kChunk);
  DeviceArray<unsigned> totals(chunks);
  scan_chunks<<<chunks, kBlock>>>(values, count, totals);
  if (chunks == 1) return;
  scan(totals, chunks);
  add_offsets<<<blocks_for(count, kBlock), kBlock>>>(values, count, totals);
}

int main(int argc, char** argv) {
  int size = 1 << 18;
  parse_arguments(argc, argv, {{"--size", &size}});

  Random random;
  std::vector<unsigned> values(size), expected(size);
  for (unsigned& value : values) value = random.below(100);
  for (int i = 1; i < size; ++i) expected[i] = expected[i - 1] + values[i - 1];

  DeviceArray<unsigned> device_values(values);
  scan(device_values, size);
  return verify("scan", device_values.read(), expected);
}
