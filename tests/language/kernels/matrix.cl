// Every matrix built-in of gfx942, on small whole numbers so that the sums are exact.
#include "common.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef float float32 __attribute__((ext_vector_type(32)));
typedef int int32 __attribute__((ext_vector_type(32)));

#define SMALL(type, seed) convert_##type(vload4(id + seed, in) & 3)
#define F32(seed) (float)(in[id + seed] & 7)
#define F64(seed) (double)(in[id + seed] & 7)
#define XF32(seed) SMALL(float4, seed).lo
#define F16(seed) SMALL(half4, seed)
#define F16X8(seed) (half8)(F16(seed), F16(seed + 9))
#define BF16(seed) as_short4(convert_ushort4(as_uint4(SMALL(float4, seed)) >> 16))
#define BF16X8(seed) (short8)(BF16(seed), BF16(seed + 9))
#define BYTES(seed) (vload4(id + seed, (global const int*)in) & (int)0x8C8C8C8C | 0x40404040)
#define B4(seed) BYTES(seed).x
#define B8(seed) as_long(BYTES(seed).lo)
#define B8V(seed) BYTES(seed).lo
#define B16(seed) BYTES(seed)

// Accumulates in a loop, starts once from zero, and keeps an addend alive past its use.
#define DENSE(name, type, factor, cbsz, abid, blgp)                                    \
  KERNEL(name) {                                                                       \
    type sum = __builtin_amdgcn_mfma_##name(factor(0), factor(1), (type)0, 0, 0, 0);   \
    for (uint i = 0; i < (in[0] & 1) + 2; ++i) {                                       \
      sum = __builtin_amdgcn_mfma_##name(factor(i), factor(5), sum, cbsz, abid, blgp); \
    }                                                                                  \
    PUT(0, __builtin_amdgcn_mfma_##name(factor(2), factor(3), sum, 0, 0, 0) + sum);    \
  }

#define SPARSE(name, type, a, b)                                                      \
  KERNEL(sparse_##name) {                                                             \
    type sum = __builtin_amdgcn_smfmac_##name(a(0), b(1), (type)1, 0x4E9C84D8, 0, 1); \
    const int index = x & 1 ? 0x98ED4C49 : 0xDC48E994;                                \
    PUT(0, __builtin_amdgcn_smfmac_##name(a(2), b(3), sum, index, 0, 0) + sum);       \
  }

#define SMALL_FLOATS(a, b)                            \
  DENSE(f32_16x16x32_##a##_##b, float4, B8, 0, 0, 0)  \
  DENSE(f32_32x32x16_##a##_##b, float16, B8, 0, 0, 0) \
  SPARSE(f32_16x16x64_##a##_##b, float4, B8V, B16)    \
  SPARSE(f32_32x32x32_##a##_##b, float16, B8V, B16)

DENSE(f32_32x32x1f32, float32, F32, 1, 1, 1)
DENSE(f32_16x16x1f32, float16, F32, 2, 3, 2)
DENSE(f32_4x4x1f32, float4, F32, 4, 9, 3)
DENSE(f32_32x32x2f32, float16, F32, 0, 0, 4)
DENSE(f32_16x16x4f32, float4, F32, 0, 0, 7)
DENSE(f32_16x16x8_xf32, float4, XF32, 0, 0, 0)
DENSE(f32_32x32x4_xf32, float16, XF32, 0, 0, 0)
DENSE(f32_32x32x4f16, float32, F16, 1, 0, 0)
DENSE(f32_16x16x4f16, float16, F16, 1, 1, 0)
DENSE(f32_4x4x4f16, float4, F16, 3, 2, 0)
DENSE(f32_32x32x8f16, float16, F16, 0, 0, 0)
DENSE(f32_16x16x16f16, float4, F16, 0, 0, 0)
DENSE(f32_32x32x4bf16_1k, float32, BF16, 0, 0, 0)
DENSE(f32_16x16x4bf16_1k, float16, BF16, 0, 0, 0)
DENSE(f32_4x4x4bf16_1k, float4, BF16, 0, 0, 0)
DENSE(f32_32x32x8bf16_1k, float16, BF16, 0, 0, 0)
DENSE(f32_16x16x16bf16_1k, float4, BF16, 0, 0, 0)
DENSE(i32_32x32x4i8, int32, B4, 0, 0, 0)
DENSE(i32_16x16x4i8, int16, B4, 0, 0, 0)
DENSE(i32_4x4x4i8, int4, B4, 0, 0, 0)
DENSE(i32_32x32x16_i8, int16, B8, 0, 0, 0)
DENSE(i32_16x16x32_i8, int4, B8, 0, 0, 0)
DENSE(f64_16x16x4f64, double4, F64, 0, 0, 5)
DENSE(f64_4x4x4f64, double, F64, 0, 0, 0)
SPARSE(f32_16x16x32_f16, float4, F16, F16X8)
SPARSE(f32_32x32x16_f16, float16, F16, F16X8)
SPARSE(f32_16x16x32_bf16, float4, BF16, BF16X8)
SPARSE(f32_32x32x16_bf16, float16, BF16, BF16X8)
SPARSE(i32_16x16x64_i8, int4, B8V, B16)
SPARSE(i32_32x32x32_i8, int16, B8V, B16)
SMALL_FLOATS(bf8, bf8)
SMALL_FLOATS(bf8, fp8)
SMALL_FLOATS(fp8, bf8)
SMALL_FLOATS(fp8, fp8)
