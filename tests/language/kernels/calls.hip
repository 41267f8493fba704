#include <hip/hip_bfloat16.h>
#include <hip/hip_runtime.h>

#include <cassert>

#include "calls.h"

#define KERNEL(name)                                                                     \
  extern "C" __global__ void name##_kernel(unsigned* out, const unsigned* in) {          \
    out[64 * threadIdx.x] = name(in[threadIdx.x], in[128 + threadIdx.x]);                \
  }

KERNEL(through_a_table)
KERNEL(virtual_calls)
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
