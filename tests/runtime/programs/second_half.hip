#include <hip/hip_runtime.h>

static __global__ void step(int* value) { *value *= warpSize; }

int second_half(int* value) {
  step<<<1, 1>>>(value);
  return hipDeviceSynchronize() == hipSuccess ? *value : -1;
}
