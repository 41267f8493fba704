// Built by plain clang for AMD's runtime. RUNTIME_MAJOR is the version of the library that it is linked with.
#include <cassert>
#include <cstddef>

#include "scenarios.h"

__constant__ int scale = 3;
__managed__ int total;

__global__ void sum() { atomicAdd(&total, scale * threadIdx.x); }

__global__ void greet(const char* word) {
  const int length = printf("%s %d/%d %5.2f %lld, and enough besides to need a second packet\n", word,
                            static_cast<int>(threadIdx.x), static_cast<int>(blockIdx.x), 0.125, -5000000000LL);
  if (threadIdx.x + blockIdx.x == 0) total = length;
}

__global__ void insist(int value) { assert(value == 1); }

// Small blocks come from slabs, and large ones straight from the host.
__global__ void use_heap(int** blocks, bool fill) {
  const int count = threadIdx.x == 0 ? 5000 : threadIdx.x;
  int*& block = blocks[threadIdx.x];
  if (fill) block = static_cast<int*>(malloc(count * sizeof(int)));
  if (fill) block[count - 1] = count;
  if (!fill) atomicAdd(&total, block[count - 1]);
  if (!fill) free(block);
}

void variables() {
  const int five = 5;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(scale), &five, sizeof five));
  sum<<<1, 5>>>();
  OK(hipDeviceSynchronize());
  EXPECT(total == 50);
}

void printing() {
  char* word = managed<char>(16);
  std::strcpy(word, "eight ch");
  greet<<<2, 2>>>(word);
  OK(hipDeviceSynchronize());
  std::printf("%d\n", total);
}

void assertion() {
  insist<<<1, 1>>>(1);
  insist<<<1, 1>>>(2);
  OK(hipDeviceSynchronize());
}

void heap() {
  int** blocks = managed<int*>(4);
  use_heap<<<1, 4>>>(blocks, true);
  use_heap<<<1, 4>>>(blocks, false);
  OK(hipDeviceSynchronize());
  EXPECT(total == 5006);
}

// -1 if the call fails. The field's name depends on the headers, and its values on the library.
int type_of(const void* pointer) {
  hipPointerAttribute_t attributes;
  return hipPointerGetAttributes(&attributes, pointer) == hipSuccess ? *reinterpret_cast<int*>(&attributes) : -1;
}

#if RUNTIME_MAJOR == 6 && HIP_VERSION_MAJOR == 5
extern "C" hipError_t hipGetDevicePropertiesR0600(void* properties, int device);
#endif

void description() {
  hipDeviceProp_t device;
  int version, units;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipRuntimeGetVersion(&version));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT(version / 10000000 == RUNTIME_MAJOR && units == device.multiProcessorCount);
  EXPECT(device.isLargeBar == 1 && device.managedMemory == 1 && device.concurrentKernels == 1 &&
         device.arch.hasDoubles);
  std::printf("%s %d %d %d %zu\n", device.gcnArchName, device.warpSize, device.clockRate, units,
              device.sharedMemPerBlock);

#if RUNTIME_MAJOR == 6
  // The offsets are those of HIP 6's header.
  int words[1472 / 4 + 1] = {};
  words[1472 / 4] = -1;
  OK(hipGetDevicePropertiesR0600(reinterpret_cast<hipDeviceProp_t*>(words), 0));
  EXPECT(words[308 / 4] == 64 && words[388 / 4] == units && words[624 / 4] == device.maxThreadsPerMultiProcessor);
  EXPECT(std::strcmp(reinterpret_cast<char*>(words) + 1160, "gfx942") == 0 && words[1472 / 4] == -1);
#endif

  void *plain, *pinned;
  OK(hipMalloc(&plain, 4));
  OK(hipHostMalloc(&pinned, 4));
  std::printf("%d %d %d %d\n", type_of(pinned), type_of(plain), type_of(managed<int>(1)), type_of(&version));
  hipIpcMemHandle_t handle;
  EXPECT(hipIpcGetMemHandle(&handle, plain) == hipErrorNotSupported);
}

int main(int argc, char** argv) {
  SCENARIO(variables);
  SCENARIO(printing);
  SCENARIO(assertion);
  SCENARIO(heap);
  SCENARIO(description);
  return 8;
}
