// Replaces the conversions whose rounding the system's header ignores.
#pragma once

#include_next <hip/amd_detail/amd_device_functions.h>

#if defined(__HIP__)

#define LANEWISE_CONVERSION(name, To, From, function)             \
  extern "C" __device__ __attribute__((const)) To function(From); \
  __device__ inline To __lanewise_##name(From x) { return function(x); }

#define LANEWISE_CONVERSIONS(name, To, From, types)               \
  LANEWISE_CONVERSION(name##_rd, To, From, __ocml_cvtrtn_##types) \
  LANEWISE_CONVERSION(name##_ru, To, From, __ocml_cvtrtp_##types) \
  LANEWISE_CONVERSION(name##_rz, To, From, __ocml_cvtrtz_##types)

LANEWISE_CONVERSIONS(double2float, float, double, f32_f64)
LANEWISE_CONVERSIONS(int2float, float, int, f32_s32)
LANEWISE_CONVERSIONS(uint2float, float, unsigned, f32_u32)
LANEWISE_CONVERSIONS(ll2float, float, long long, f32_s64)
LANEWISE_CONVERSIONS(ull2float, float, unsigned long long, f32_u64)
LANEWISE_CONVERSIONS(ll2double, double, long long, f64_s64)
LANEWISE_CONVERSIONS(ull2double, double, unsigned long long, f64_u64)

#undef LANEWISE_CONVERSION
#undef LANEWISE_CONVERSIONS

// The system's takes a signed argument.
__device__ inline double __lanewise_uint2double_rn(unsigned x) { return x; }

#define __double2float_rd __lanewise_double2float_rd
#define __double2float_ru __lanewise_double2float_ru
#define __double2float_rz __lanewise_double2float_rz
#define __int2float_rd __lanewise_int2float_rd
#define __int2float_ru __lanewise_int2float_ru
#define __int2float_rz __lanewise_int2float_rz
#define __uint2float_rd __lanewise_uint2float_rd
#define __uint2float_ru __lanewise_uint2float_ru
#define __uint2float_rz __lanewise_uint2float_rz
#define __ll2float_rd __lanewise_ll2float_rd
#define __ll2float_ru __lanewise_ll2float_ru
#define __ll2float_rz __lanewise_ll2float_rz
#define __ull2float_rd __lanewise_ull2float_rd
#define __ull2float_ru __lanewise_ull2float_ru
#define __ull2float_rz __lanewise_ull2float_rz
#define __ll2double_rd __lanewise_ll2double_rd
#define __ll2double_ru __lanewise_ll2double_ru
#define __ll2double_rz __lanewise_ll2double_rz
#define __ull2double_rd __lanewise_ull2double_rd
#define __ull2double_ru __lanewise_ull2double_ru
#define __ull2double_rz __lanewise_ull2double_rz
#define __uint2double_rn __lanewise_uint2double_rn

#endif
