// With -fgpu-default-stream=per-thread, HIP's headers rename these calls, and the null stream means the thread's own.
#include <hip/hip_runtime_api.h>

namespace {

hipStream_t own(hipStream_t stream) { return stream == nullptr ? hipStreamPerThread : stream; }

hipError_t finish(hipError_t status) {
  return status != hipSuccess ? status : hipStreamSynchronize(hipStreamPerThread);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LANEWISE_ON_STREAM(name, parameters, arguments) \
  hipError_t name##_spt parameters { return name arguments; }
#define LANEWISE_BLOCKING(name, parameters, arguments) \
  hipError_t name##_spt parameters { return finish(name##Async arguments); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

// clang-format off
LANEWISE_ON_STREAM(hipLaunchKernel, (const void* f, dim3 blocks, dim3 block, void** args, size_t shared, hipStream_t s),
                   (f, blocks, block, args, shared, own(s)))
LANEWISE_ON_STREAM(hipLaunchHostFunc, (hipStream_t s, hipHostFn_t f, void* data), (own(s), f, data))
LANEWISE_ON_STREAM(hipStreamAddCallback, (hipStream_t s, hipStreamCallback_t f, void* data, unsigned flags),
                   (own(s), f, data, flags))
LANEWISE_ON_STREAM(hipEventRecord, (hipEvent_t event, hipStream_t s), (event, own(s)))
LANEWISE_ON_STREAM(hipStreamWaitEvent, (hipStream_t s, hipEvent_t event, unsigned flags), (own(s), event, flags))
LANEWISE_ON_STREAM(hipStreamSynchronize, (hipStream_t s), (own(s)))
LANEWISE_ON_STREAM(hipStreamQuery, (hipStream_t s), (own(s)))
LANEWISE_ON_STREAM(hipStreamGetFlags, (hipStream_t s, unsigned* flags), (own(s), flags))
LANEWISE_ON_STREAM(hipStreamGetPriority, (hipStream_t s, int* priority), (own(s), priority))

LANEWISE_ON_STREAM(hipMemcpyAsync, (void* to, const void* from, size_t n, hipMemcpyKind kind, hipStream_t s),
                   (to, from, n, kind, own(s)))
LANEWISE_ON_STREAM(hipMemcpy2DAsync, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                      size_t height, hipMemcpyKind kind, hipStream_t s),
                   (to, to_pitch, from, from_pitch, width, height, kind, own(s)))
LANEWISE_ON_STREAM(hipMemcpy3DAsync, (const hipMemcpy3DParms* box, hipStream_t s), (box, own(s)))
LANEWISE_ON_STREAM(hipMemcpyToSymbolAsync,
                   (const void* to, const void* from, size_t n, size_t offset, hipMemcpyKind kind, hipStream_t s),
                   (to, from, n, offset, kind, own(s)))
LANEWISE_ON_STREAM(hipMemcpyFromSymbolAsync,
                   (void* to, const void* from, size_t n, size_t offset, hipMemcpyKind kind, hipStream_t s),
                   (to, from, n, offset, kind, own(s)))
LANEWISE_ON_STREAM(hipMemsetAsync, (void* to, int value, size_t n, hipStream_t s), (to, value, n, own(s)))
LANEWISE_ON_STREAM(hipMemset2DAsync, (void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t s),
                   (to, pitch, value, width, height, own(s)))
LANEWISE_ON_STREAM(hipMemset3DAsync, (hipPitchedPtr box, int value, hipExtent extent, hipStream_t s),
                   (box, value, extent, own(s)))

LANEWISE_BLOCKING(hipMemcpy, (void* to, const void* from, size_t n, hipMemcpyKind kind),
                  (to, from, n, kind, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemcpy2D, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                size_t height, hipMemcpyKind kind),
                  (to, to_pitch, from, from_pitch, width, height, kind, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemcpy3D, (const hipMemcpy3DParms* box), (box, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemcpyToSymbol, (const void* to, const void* from, size_t n, size_t offset, hipMemcpyKind kind),
                  (to, from, n, offset, kind, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemcpyFromSymbol, (void* to, const void* from, size_t n, size_t offset, hipMemcpyKind kind),
                  (to, from, n, offset, kind, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemset, (void* to, int value, size_t n), (to, value, n, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
                  (to, pitch, value, width, height, hipStreamPerThread))
LANEWISE_BLOCKING(hipMemset3D, (hipPitchedPtr box, int value, hipExtent extent),
                  (box, value, extent, hipStreamPerThread))
// clang-format on

}  // extern "C"
