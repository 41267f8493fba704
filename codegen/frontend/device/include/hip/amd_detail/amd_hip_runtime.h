// Makes threadIdx.x and the like plain unsigned values, as they are in CUDA and in HIP 6. Each of the system's is an
// object of a class of its own, which printf, std::min and other templates do not take for a number.
#pragma once

#if defined(__HIP__) && defined(__cplusplus)

#include <hip/hip_runtime_api.h>  // First, as its structures have members with these names.

#define threadIdx __system_threadIdx
#define blockIdx __system_blockIdx
#define blockDim __system_blockDim
#define gridDim __system_gridDim
#include_next <hip/amd_detail/amd_hip_runtime.h>
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim

#define LANEWISE_COORDINATES(name)                                              \
  static constexpr struct __lanewise_##name {                                   \
    __declspec(property(get = __get_x)) unsigned x;                             \
    __declspec(property(get = __get_y)) unsigned y;                             \
    __declspec(property(get = __get_z)) unsigned z;                             \
    __device__ static unsigned __get_x() noexcept { return __system_##name.x; } \
    __device__ static unsigned __get_y() noexcept { return __system_##name.y; } \
    __device__ static unsigned __get_z() noexcept { return __system_##name.z; } \
    __device__ operator dim3() const { return dim3(x, y, z); }                  \
  } name{};

LANEWISE_COORDINATES(threadIdx)
LANEWISE_COORDINATES(blockIdx)
LANEWISE_COORDINATES(blockDim)
LANEWISE_COORDINATES(gridDim)

#undef LANEWISE_COORDINATES

// With clang's alone, min(threadIdx.x, n) would be a double. These are templates so that a program's own come first.
// clang-format off
template <class = void> __device__ int min(unsigned a, int b) { return b < 0 || a > b ? b : a; }
template <class = void> __device__ int min(int a, unsigned b) { return min(b, a); }
template <class = void> __device__ unsigned max(unsigned a, int b) { return b < 0 || a > b ? a : b; }
template <class = void> __device__ unsigned max(int a, unsigned b) { return max(b, a); }
// clang-format on

#else
#include_next <hip/amd_detail/amd_hip_runtime.h>
#endif
