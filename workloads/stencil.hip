// Spreads heat over a plate with a five-point stencil: streaming access whose neighbours hit in the caches.
#include "workload.h"

__host__ __device__ float next_heat(const float* heat, int size, int x, int y) {
  const int i = y * size + x;
  if (x == 0 || y == 0 || x == size - 1 || y == size - 1) return heat[i];
  return 0.5f * heat[i] + 0.125f * (heat[i - 1] + heat[i + 1] + heat[i - size] + heat[i + size]);
}

__global__ void stencil(const float* before, float* after, int size) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < size && y < size) after[y * size + x] = next_heat(before, size, x, y);
}

std::vector<float> step_on_cpu(const std::vector<float>& before, int size) {
  std::vector<float> after(before.size());
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) after[y * size + x] = next_heat(before.data(), size, x, y);
  }
  return after;
}

int main(int argc, char** argv) {
  int size = 512, steps = 3;
  parse_arguments(argc, argv, {{"--size", &size}, {"--steps", &steps}});
  require(size <= 32768, "--size must be at most 32768");

  std::vector<float> heat = Random().floats(size * size, 0, 100);
  DeviceArray<float> plates[2] = {DeviceArray<float>(heat), DeviceArray<float>(heat.size())};

  const dim3 block(64, 4), grid(blocks_for(size, block.x), blocks_for(size, block.y));
  for (int step = 0; step < steps; ++step) {
    stencil<<<grid, block>>>(plates[step % 2], plates[1 - step % 2], size);
    heat = step_on_cpu(heat, size);
  }
  return verify("stencil", plates[steps % 2].read(), heat, 1e-5);
}
