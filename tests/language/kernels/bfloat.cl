#include "common.h"

typedef __bf16 bfloat4 __attribute__((ext_vector_type(4)));

#define BFLOAT(bits) __builtin_astype((ushort)(bits), __bf16)
#define BITS(value) __builtin_astype((__bf16)(value), ushort)

__bf16 bfloat_abs(__bf16) __asm("llvm.fabs.bf16");
__bf16 bfloat_sqrt(__bf16) __asm("llvm.sqrt.bf16");

__attribute__((noinline)) bfloat4 product(bfloat4 a, bfloat4 b) { return a * b; }

KERNEL(arithmetic) {
  const __bf16 a = BFLOAT(x), b = BFLOAT(y);
  out[0] = BITS(a + b);
  out[1] = BITS(a - b);
  out[2] = BITS(product((bfloat4)a, __builtin_astype((uint2)(x, y), bfloat4)).z);
  out[3] = BITS(-bfloat_abs(a));
  out[4] = BITS(bfloat_sqrt(a));
  out[5] = a < b;
  out[6] = (int)BFLOAT(x & 0xC7FF);
  PUT(7, (float)a);
  __atomic_fetch_add((global __bf16*)(out + 8), a, __ATOMIC_RELAXED);
  __atomic_fetch_add((global __bf16*)(out + 8), b, __ATOMIC_RELAXED);
}

KERNEL(conversions) {
  const ulong wide = upsample(y, x);
  out[0] = BITS(as_float(x));
  out[1] = BITS(as_double(wide));
  out[2] = BITS((int)x);
  out[3] = BITS(x);
  out[4] = BITS((long)wide);
  out[5] = BITS(wide);
}
