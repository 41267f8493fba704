// Prints what HIP answers to requests that are too large, and then to one that is not.
#include <hip/hip_runtime.h>
#include <sys/sysinfo.h>

#include <cstdio>

__global__ void nothing() {}

static void show(hipError_t error) { std::puts(hipGetErrorName(error)); }

int main() {
  nothing<<<dim3(1U << 31, 65535, 65535), 1>>>();
  show(hipGetLastError());
  void* buffer = nullptr;
  show(hipMalloc(&buffer, ~size_t{0}));

  struct sysinfo host = {};
  sysinfo(&host);
  const size_t too_much = (host.totalram + host.totalswap) * host.mem_unit + 1;
  show(hipMalloc(&buffer, too_much));
  show(hipMemset(buffer, 0, too_much));

  nothing<<<1, 1>>>();
  show(hipDeviceSynchronize());
}
