// Multiplies square matrices through tiles in LDS: uniform control flow, barriers and broadcast reads.
#include "workload.h"

constexpr int kTile = 16;

__global__ void matmul(const float* a, const float* b, float* c, int size) {
  __shared__ float tile_a[kTile][kTile];
  __shared__ float tile_b[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * kTile + x;
  const int row = blockIdx.y * kTile + y;

  float sum = 0;
  for (int start = 0; start < size; start += kTile) {
    tile_a[y][x] = row < size && start + x < size ? a[row * size + start + x] : 0;
    tile_b[y][x] = column < size && start + y < size ? b[(start + y) * size + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  if (row < size && column < size) c[row * size + column] = sum;
}

int main(int argc, char** argv) {
  int size = 256;
  parse_arguments(argc, argv, {{"--size", &size}});
  require(size <= 32768, "--size must be at most 32768");

  Random random;
  const std::vector<float> a = random.floats(size * size, -1, 1), b = random.floats(size * size, -1, 1);
  DeviceArray<float> device_a(a), device_b(b), device_c(size * size);

  const int tiles = blocks_for(size, kTile);
  matmul<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(device_a, device_b, device_c, size);
  return verify("matmul", device_c.read(), multiply_on_cpu(a, b, size, size, size), 1e-4);
}
