#include <hip/hip_bfloat16.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cassert>

#include "calls.h"

#define KERNEL(name)                                                            \
  extern "C" __global__ void name##_kernel(unsigned* out, const unsigned* in) { \
    out[64 * threadIdx.x] = name(in[threadIdx.x], in[128 + threadIdx.x]);       \
  }

KERNEL(through_a_table)
KERNEL(virtual_calls)
KERNEL(several_bases)
KERNEL(computed_goto)
KERNEL(recursion_through_pointers)
KERNEL(many_arguments_and_results)
KERNEL(arrays_of_variable_size)

extern "C" __global__ void recurses(unsigned* out, const unsigned* in) { out[0] = chain(in[0]); }
extern "C" __global__ void allocates(unsigned* out, const unsigned* in) { out[0] = sum_of_array(in[0], 1); }

extern "C" __global__ void asserts(unsigned* out, const unsigned* in) {
  assert(in[threadIdx.x] % 100 != 7);
  out[threadIdx.x] = 1;
}

extern "C" __global__ void bfloat_class(unsigned* out, const unsigned* in) {
  const hip_bfloat16 a(float(in[threadIdx.x] & 15)), b(2.5F);
  out[64 * threadIdx.x] = float(a * b + a);
}

using Flags = bool __attribute__((ext_vector_type(16)));
__device__ Flags flags = {true, false, true, false, false, false, false, false, false, true};
__device__ char* sentinel = reinterpret_cast<char*>(-5);

extern "C" __global__ void initial_values(unsigned* out, const unsigned*) {
  out[0] = __builtin_bit_cast(unsigned short, flags);
  *reinterpret_cast<char**>(out + 2) = sentinel;
}

extern "C" __global__ void coordinates(unsigned*, const unsigned*) {
  const dim3 size = blockDim;
  if (threadIdx.x == 2)
    printf("%u %u %u %u %u\n", threadIdx.x, blockIdx.y, gridDim.z, size.x, std::min(blockDim.x, 4U));
  if (threadIdx.x == 5)
    printf("%d %d %d %d\n", min(threadIdx.x, 9), min(-1, blockDim.x), max(threadIdx.x, 9), max(-1, threadIdx.x));
}
