#include <hip/hip_runtime.h>

__device__ int total;

__device__ int triple(int value) { return 3 * value; }

// The other file has a kernel of this name too.
static __global__ void step() { total += 1; }

void step_in_callee() { step<<<1, 1>>>(); }
