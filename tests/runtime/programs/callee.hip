#include <hip/hip_runtime.h>

__device__ int total;

// The other file has a kernel of this name too.
static __global__ void step() { total += 1; }

void step_in_callee() { step<<<1, 1>>>(); }
