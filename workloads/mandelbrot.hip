// The Mandelbrot set. Lanes leave the loop at different times, and a wave runs until its last one does.
#include "workload.h"

// The iteration is chaotic, so the CPU agrees only if both round after every operation.
#pragma clang fp contract(off)

__host__ __device__ int escape_time(int column, int row, float step, int limit) {
  const float cx = column * step - 2.0f, cy = row * step - 1.25f;
  float x = 0, y = 0;
  int time = 0;
  while (time < limit && x * x + y * y <= 4.0f) {
    const float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    ++time;
  }
  return time;
}

__global__ void mandelbrot(int* times, int size, float step, int limit) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < size && row < size) times[row * size + column] = escape_time(column, row, step, limit);
}

int main(int argc, char** argv) {
  int size = 384, iterations = 128;
  parse_arguments(argc, argv, {{"--size", &size}, {"--iterations", &iterations}});
  require(size <= 32768, "--size must be at most 32768");

  const float step = 2.5f / size;
  DeviceArray<int> times(size * size);
  const dim3 block(64, 4), grid(blocks_for(size, block.x), blocks_for(size, block.y));
  mandelbrot<<<grid, block>>>(times, size, step, iterations);

  std::vector<int> expected(size * size);
  for (int i = 0; i < size * size; ++i) expected[i] = escape_time(i % size, i / size, step, iterations);
  return verify("mandelbrot", times.read(), expected);
}
