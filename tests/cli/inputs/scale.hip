#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

__global__ void scale(float* data, float factor, int offset) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = data[threadIdx.x] * factor + offset;
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

// Prints its first argument, and exits with its second.
int main(int, char** argv) {
  float* data = nullptr;
  if (hipMalloc(&data, 4 * sizeof(float)) != hipSuccess) return EXIT_FAILURE;
  scale<<<1, 4, 4 * sizeof(float)>>>(data, 2, 1);
  if (hipDeviceSynchronize() != hipSuccess) return EXIT_FAILURE;
  std::puts(argv[1]);
  return std::atoi(argv[2]);
}
