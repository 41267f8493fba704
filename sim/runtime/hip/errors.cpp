// HIP's error calls.
#include "sim/runtime/hip/session.h"
#include "sim/runtime/hip/unsupported.h"

namespace lanewise::runtime::hip {

int refuse_as_unsupported(const char* name) {
  return call([](Session&) { refuse(hipErrorNotSupported, "Lanewise does not support this call"); }, name);
}

extern "C" {

hipError_t hipGetLastError() { return read_last_error(/*reset=*/true); }

hipError_t hipPeekAtLastError() { return read_last_error(/*reset=*/false); }

const char* hipGetErrorName(hipError_t error) {
  if (error == hipSuccess) return "hipSuccess";
#define LANEWISE_HIP_ERROR(name) \
  if (error == (name)) return #name;
#include "hip_errors.inc"
  return "hipErrorUnknown";
}

const char* hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }

}  // extern "C"
}  // namespace lanewise::runtime::hip
