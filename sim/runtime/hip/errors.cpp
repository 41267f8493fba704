// HIP's error calls, and the odd ones out among the rest.
#include <bit>

#include "sim/runtime/hip/session.h"
#include "sim/runtime/hip/unsupported.h"

namespace lanewise::runtime::hip {

int refuse_as_unsupported(const char* name) {
  return call([](Session&) { refuse(hipErrorNotSupported, "Lanewise does not support this call"); }, name);
}

extern "C" {

hipError_t hipGetLastError() { return read_last_error(/*reset=*/true); }

hipError_t hipExtGetLastError() { return hipGetLastError(); }

hipError_t hipPeekAtLastError() { return read_last_error(/*reset=*/false); }

const char* hipGetErrorName(hipError_t error) {
  if (error == hipSuccess) return "hipSuccess";
#define LANEWISE_HIP_ERROR(name) \
  if (error == (name)) return #name;
#include "hip_errors.inc"
  return "hipErrorUnknown";
}

const char* hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

hipError_t hipDrvGetErrorName(hipError_t error, const char** name) {
  return call([&](Session&) { required(name) = hipGetErrorName(error); });
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) { return hipDrvGetErrorName(error, text); }

// These return something other than an error code, so the common stub cannot stand in for them.

const char* hiprtcGetErrorString(int /*result*/) { return "Lanewise does not support hiprtc"; }

#define LANEWISE_NO_TEXT(name, ...) \
  const char* name(__VA_ARGS__) { return refuse_as_unsupported(#name), ""; }
LANEWISE_NO_TEXT(hipApiName, uint32_t)
LANEWISE_NO_TEXT(hipGetCmdName, unsigned)
LANEWISE_NO_TEXT(amd_dbgapi_get_build_name, void)
LANEWISE_NO_TEXT(amd_dbgapi_get_git_hash, void)

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

// Host code that has no half-precision instructions converts with these.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
float __gnu_h2f_ieee(u16 bits) { return std::bit_cast<_Float16>(bits); }
u16 __gnu_f2h_ieee(float value) { return std::bit_cast<u16>(static_cast<_Float16>(value)); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // extern "C"
}  // namespace lanewise::runtime::hip
