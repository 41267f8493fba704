// Replaces the half-precision conversions whose rounding the system's header ignores.
#pragma once

#include_next <hip/amd_detail/amd_hip_fp16.h>

#if defined(__HIP__) && defined(__cplusplus)

#include <hip/hip_runtime.h>

// On the host: the nearest half, moved one step if that lies on the wrong side of `x`.
__host__ inline __half __lanewise_half_toward(float x, bool up) {
  __half_raw raw = __float2half(x);
  const float nearest = raw.data;
  if (up ? nearest < x : nearest > x) raw.x += up == (raw.x < 0x8000) ? 1 : -1;
  return raw;
}

#define LANEWISE_FROM_FLOAT(mode, function, up)                                                      \
  __device__ inline __half __lanewise_float2half_##mode(float x) { return __half_raw{function(x)}; } \
  __host__ inline __half __lanewise_float2half_##mode(float x) { return __lanewise_half_toward(x, up); }

LANEWISE_FROM_FLOAT(rd, __ocml_cvtrtn_f16_f32, false)
LANEWISE_FROM_FLOAT(ru, __ocml_cvtrtp_f16_f32, true)
LANEWISE_FROM_FLOAT(rz, __ocml_cvtrtz_f16_f32, x < 0)

// Rounding twice in one direction is the same as rounding once.
#define LANEWISE_FROM_INTEGER(name, T, wide, mode)                            \
  __device__ inline __half __lanewise_##name##2half_##mode(T x) {             \
    return __lanewise_float2half_##mode(__lanewise_##wide##2float_##mode(x)); \
  }

#define LANEWISE_TO_INTEGER(name, T, mode, round) \
  __device__ inline T __lanewise_half2##name##_##mode(__half x) { return round(__half2float(x)); }

#define LANEWISE_INTEGER(name, T, wide)              \
  LANEWISE_FROM_INTEGER(name, T, wide, rd)           \
  LANEWISE_FROM_INTEGER(name, T, wide, ru)           \
  LANEWISE_FROM_INTEGER(name, T, wide, rz)           \
  LANEWISE_TO_INTEGER(name, T, rd, __builtin_floorf) \
  LANEWISE_TO_INTEGER(name, T, ru, __builtin_ceilf)  \
  LANEWISE_TO_INTEGER(name, T, rn, __builtin_rintf)

LANEWISE_INTEGER(short, short, int)
LANEWISE_INTEGER(ushort, unsigned short, uint)
LANEWISE_INTEGER(int, int, int)
LANEWISE_INTEGER(uint, unsigned, uint)
LANEWISE_INTEGER(ll, long long, ll)
LANEWISE_INTEGER(ull, unsigned long long, ull)

#undef LANEWISE_FROM_FLOAT
#undef LANEWISE_FROM_INTEGER
#undef LANEWISE_TO_INTEGER
#undef LANEWISE_INTEGER

#define __float2half_rd __lanewise_float2half_rd
#define __float2half_ru __lanewise_float2half_ru
#define __float2half_rz __lanewise_float2half_rz
#define __short2half_rd __lanewise_short2half_rd
#define __short2half_ru __lanewise_short2half_ru
#define __short2half_rz __lanewise_short2half_rz
#define __ushort2half_rd __lanewise_ushort2half_rd
#define __ushort2half_ru __lanewise_ushort2half_ru
#define __ushort2half_rz __lanewise_ushort2half_rz
#define __int2half_rd __lanewise_int2half_rd
#define __int2half_ru __lanewise_int2half_ru
#define __int2half_rz __lanewise_int2half_rz
#define __uint2half_rd __lanewise_uint2half_rd
#define __uint2half_ru __lanewise_uint2half_ru
#define __uint2half_rz __lanewise_uint2half_rz
#define __ll2half_rd __lanewise_ll2half_rd
#define __ll2half_ru __lanewise_ll2half_ru
#define __ll2half_rz __lanewise_ll2half_rz
#define __ull2half_rd __lanewise_ull2half_rd
#define __ull2half_ru __lanewise_ull2half_ru
#define __ull2half_rz __lanewise_ull2half_rz
#define __half2short_rd __lanewise_half2short_rd
#define __half2short_ru __lanewise_half2short_ru
#define __half2short_rn __lanewise_half2short_rn
#define __half2ushort_rd __lanewise_half2ushort_rd
#define __half2ushort_ru __lanewise_half2ushort_ru
#define __half2ushort_rn __lanewise_half2ushort_rn
#define __half2int_rd __lanewise_half2int_rd
#define __half2int_ru __lanewise_half2int_ru
#define __half2int_rn __lanewise_half2int_rn
#define __half2uint_rd __lanewise_half2uint_rd
#define __half2uint_ru __lanewise_half2uint_ru
#define __half2uint_rn __lanewise_half2uint_rn
#define __half2ll_rd __lanewise_half2ll_rd
#define __half2ll_ru __lanewise_half2ll_ru
#define __half2ll_rn __lanewise_half2ll_rn
#define __half2ull_rd __lanewise_half2ull_rd
#define __half2ull_ru __lanewise_half2ull_ru
#define __half2ull_rn __lanewise_half2ull_rn

#endif
