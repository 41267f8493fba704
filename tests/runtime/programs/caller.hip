#include "scenarios.h"

extern __device__ int total;
__device__ int triple(int value);
void step_in_callee();

static __global__ void step() { total = triple(total); }

int main() {
  int value = 14;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(total), &value, sizeof value));
  step<<<1, 1>>>();
  step_in_callee();
  OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(total), sizeof value));
  std::printf("%d\n", value);
}
