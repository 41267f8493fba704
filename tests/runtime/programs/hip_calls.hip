// HIP's basic calls. One program holds many scenarios, as each build takes seconds.
#include <hip/hip_ext.h>

#include <cassert>
#include <cfenv>
#include <csignal>

#include "scenarios.h"

struct Mixed {
  char tag;
  double scale;
  short offset;
};

__constant__ int table[4] = {1, 2, 3, 4};
static __device__ int counter = 10;
__managed__ int managed_value = 5;

__global__ void iota(int* out, int first) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = first + i;
}

__global__ void coordinates(int* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = 100 * z + 10 * y + x;
}

__global__ void by_value(char sign, Mixed mixed, double* out) {
  *out = sign * (mixed.tag * mixed.scale + mixed.offset);
}

__global__ void reverse(int* values) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void use_variables() {
  atomicAdd(&counter, table[threadIdx.x]);
  if (threadIdx.x == 0) managed_value *= 2;
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// Hides the address from the optimiser, which would otherwise trust the alignment.
__device__ __noinline__ int misalignment() {
  alignas(128) volatile int block[3] = {};
  volatile size_t address = reinterpret_cast<size_t>(&block[0]);
  return address % 128 + block[0];
}

__global__ void call_functions(int* out) {
  volatile int in_frame[5] = {};
  out[threadIdx.x] = fibonacci(threadIdx.x) + 100 * misalignment() + in_frame[threadIdx.x % 5];
}

__global__ void shuffle_down(int* out, int distance) { out[threadIdx.x] = __shfl_down(threadIdx.x, distance); }

__global__ void __launch_bounds__(128) bounded(float* value) { *value += 0x1p-30f; }

void copies() {
  int *a, *b, *pinned, host[4] = {1, 2, 3, 4};
  OK(hipMalloc(&a, sizeof host));
  OK(hipMalloc(&b, sizeof host));
  OK(hipHostMalloc(&pinned, sizeof host));
  OK(hipMemcpy(a, host, sizeof host, hipMemcpyHostToDevice));
  OK(hipMemset(b, 0x11, sizeof host));
  OK(hipMemcpyAsync(b + 1, a + 2, 8, hipMemcpyDeviceToDevice));
  OK(hipMemsetD32(b + 3, -7, 1));
  OK(hipMemcpy(pinned, b, sizeof host, hipMemcpyDefault));
  EXPECT(pinned[0] == 0x11111111 && pinned[1] == 3 && pinned[2] == 4 && pinned[3] == -7);

  hipPointerAttribute_t attributes;
  OK(hipPointerGetAttributes(&attributes, pinned + 1));
  EXPECT(attributes.memoryType == hipMemoryTypeHost);
  OK(hipHostFree(pinned));
  OK(hipFree(a));
  OK(hipFree(nullptr));
}

void copies_2d() {
  char *rows, out[] = "............";
  size_t pitch;
  OK(hipMallocPitch(reinterpret_cast<void**>(&rows), &pitch, 3, 3));
  OK(hipMemcpy2D(rows, pitch, "abcdefghi", 3, 3, 3, hipMemcpyHostToDevice));
  OK(hipMemset2D(rows + pitch + 1, pitch, '#', 1, 2));
  OK(hipMemcpy2D(out, 4, rows, pitch, 3, 3, hipMemcpyDeviceToHost));
  EXPECT(std::strcmp(out, "abc.d#f.g#i.") == 0);
}

void copies_3d() {
  char in[] = "abcdefghijkl", out[] = "........";
  hipPitchedPtr box;
  OK(hipMalloc3D(&box, make_hipExtent(3, 2, 2)));
  OK(hipMemset3D(box, '#', make_hipExtent(3, 2, 2)));
  hipMemcpy3DParms copy = {.srcPtr = make_hipPitchedPtr(in, 3, 3, 2), .dstPtr = box, .extent = {2, 2, 2}};
  OK(hipMemcpy3D(&copy));
  copy = {.srcPos = {1, 0, 0}, .srcPtr = box, .dstPtr = make_hipPitchedPtr(out, 2, 2, 2), .extent = {2, 2, 2}};
  OK(hipMemcpy3D(&copy));
  EXPECT(std::strcmp(out, "b#e#h#k#") == 0);
  copy.extent.depth = 3;
  EXPECT(hipMemcpy3D(&copy) == hipErrorInvalidValue);
}

void registered_memory() {
  static int host[128];
  int *on_device, *plain;
  OK(hipHostRegister(host, sizeof host, hipHostRegisterMapped));
  EXPECT(hipHostRegister(host + 1, 4, 0) == hipErrorHostMemoryAlreadyRegistered);
  OK(hipHostGetDevicePointer(reinterpret_cast<void**>(&on_device), host + 64, 0));
  iota<<<1, 64>>>(on_device, 100);
  OK(hipDeviceSynchronize());
  EXPECT(host[63] == 0 && host[64] == 100 && host[127] == 163);

  host[0] = 7;
  reverse<<<1, 128, sizeof host>>>(host);
  OK(hipMalloc(&plain, sizeof host));
  OK(hipMemcpyAsync(plain, host, sizeof host, hipMemcpyHostToDevice));
  OK(hipMemcpy(on_device, plain, 4, hipMemcpyDeviceToDevice));
  EXPECT(host[0] == 163 && host[64] == 163 && host[127] == 7);
  OK(hipHostUnregister(host));
  EXPECT(hipHostUnregister(host) == hipErrorHostMemoryNotRegistered);
}

void block_sizes() {
  int blocks, size;
  hipDeviceProp_t device;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipOccupancyMaxPotentialBlockSize(&blocks, &size, bounded));
  EXPECT(size == 128);
  // LDS allows three blocks. With room for 2,048 work-items, two of 1,024 beat three of 640.
  OK(hipOccupancyMaxPotentialBlockSize(&blocks, &size, reverse, 20000));
  EXPECT(size == 1024 && blocks == 2 * device.multiProcessorCount);
  OK(hipOccupancyMaxPotentialBlockSize(&blocks, &size, reverse, 20000, 200));
  EXPECT(size == 200 && blocks == 3 * device.multiProcessorCount);
}

// Loads the file that the environment names, which is built from module.hip.
void modules() {
  hipModule_t module;
  hipFunction_t add;
  EXPECT(hipModuleLoad(&module, "no such file") == hipErrorFileNotFound);
  EXPECT(hipModuleLoadData(&module, "not code") == hipErrorInvalidImage);
  OK(hipModuleLoad(&module, std::getenv("MODULE")));
  EXPECT(hipModuleGetFunction(&add, module, "subtract") == hipErrorNotFound);
  OK(hipModuleGetFunction(&add, module, "add"));

  void* bias;
  size_t bytes;
  int value = 100;
  OK(hipModuleGetGlobal(&bias, &bytes, module, "bias"));
  EXPECT(bytes == sizeof value);
  OK(hipMemcpyHtoD(bias, &value, bytes));

  struct {
    char amount;
    int* out;
  } packed = {1, managed<int>(64)};
  void* params[] = {&packed.amount, &packed.out};
  bytes = sizeof packed;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(add, 1, 1, 1, 3, 1, 1, 0, nullptr, params, nullptr));
  OK(hipModuleLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra));
  OK(hipExtModuleLaunchKernel(add, 1, 1, 1, 64, 1, 1, 0, nullptr, params, nullptr));  // A grid of one work-item.
  OK(hipDeviceSynchronize());
  EXPECT(packed.out[0] == 303 && packed.out[1] == 202 && packed.out[2] == 101 && packed.out[3] == 0);
  bytes = 8;
  EXPECT(hipModuleLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra) == hipErrorInvalidValue);
  OK(hipModuleUnload(module));
  EXPECT(hipModuleLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, params, nullptr) == hipErrorInvalidHandle);

  static char image[1 << 20];
  EXPECT(std::fread(image, 1, sizeof image, std::fopen(std::getenv("MODULE"), "rb")) < sizeof image);
  OK(hipModuleLoadData(&module, image));
  OK(hipModuleGetGlobal(&bias, nullptr, module, "bias"));
  OK(hipMemcpyDtoH(&value, bias, sizeof value));
  EXPECT(value == 5);
}

void launches() {
  int* out = managed<int>(4 * 6 * 2);
  hipLaunchKernelGGL(coordinates, dim3(2, 3, 1), dim3(2, 2, 2), 0, 0, out);
  for (int i = 0; i < 48; ++i) EXPECT(out[i] == 100 * (i / 24) + 10 * (i / 4 % 6) + i % 4);

  iota<<<1, 48>>>(out, 7);
  reverse<<<1, 48, 48 * sizeof(int)>>>(out);
  EXPECT(out[0] == 54 && out[47] == 7);
  iota<<<3, 16>>>(out, 0);

  double* value = managed<double>(1);
  by_value<<<1, 1>>>(-1, {3, 0.5, 100}, value);
  EXPECT(*value == -101.5);
  OK(hipGetLastError());
}

void variables() {
  const int five = 5;
  int sum = 0;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(table), &five, sizeof five, 3 * sizeof(int)));
  managed_value += 1;
  use_variables<<<1, 4>>>();
  OK(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(counter), sizeof sum));
  EXPECT(sum == 10 + 1 + 2 + 3 + 5);
  EXPECT(managed_value == 12);
  EXPECT(hipMemcpyToSymbol(HIP_SYMBOL(table), &five, sizeof five, sizeof table) == hipErrorInvalidValue);
  EXPECT(hipMemcpyToSymbol(&sum, &five, sizeof five) == hipErrorInvalidSymbol);
  OK(hipMemcpyToSymbol(HIP_SYMBOL(managed_value), &five, sizeof five));
  EXPECT(managed_value == 5);
  EXPECT(hipMemcpyToSymbol(HIP_SYMBOL(managed_value), &five, sizeof five, 1) == hipErrorInvalidValue);
  EXPECT(hipMemcpyToSymbol(reinterpret_cast<const void*>(use_variables), &five, sizeof five) == hipErrorInvalidSymbol);
  EXPECT(hipLaunchKernel(&counter, 1, 1, nullptr, 0, nullptr) == hipErrorInvalidDeviceFunction);

  OK(hipDeviceReset());
  OK(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(counter), sizeof sum));
  EXPECT(sum == 10);
}

void events() {
  hipStream_t stream;
  hipEvent_t start, stop;
  float milliseconds;
  OK(hipStreamCreate(&stream));
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&stop));
  int* out = managed<int>(1 << 16);
  OK(hipEventRecord(start, stream));
  EXPECT(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorInvalidHandle);
  iota<<<256, 256, 0, stream>>>(out, 0);
  OK(hipEventRecord(stop, stream));
  OK(hipStreamSynchronize(stream));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  std::printf("%.9f\n", milliseconds);
  OK(hipStreamDestroy(stream));
  EXPECT(hipStreamSynchronize(stream) == hipErrorInvalidHandle);
}

void properties() {
  hipDeviceProp_t device;
  int units, blocks;
  OK(hipGetDeviceProperties(&device, 0));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, 20000));
  std::printf("%s %d %d %d %d\n", device.gcnArchName, device.warpSize, device.clockRate, units, blocks);
}

void handled_errors() {
  int *small, host[8] = {};
  void* huge;
  OK(hipMalloc(&small, 16));
  EXPECT(hipMemcpy(small, host, sizeof host, hipMemcpyHostToDevice) == hipErrorInvalidValue);
  EXPECT(hipPeekAtLastError() == hipErrorInvalidValue && hipGetLastError() == hipErrorInvalidValue);
  OK(hipGetLastError());
  EXPECT(hipMemcpy(host, reinterpret_cast<void*>(64), 4, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
  EXPECT(hipMalloc(&huge, ~size_t{0}) == hipErrorOutOfMemory);
  EXPECT(hipMalloc(nullptr, 4) == hipErrorInvalidValue);
  EXPECT(hipSetDevice(1) == hipErrorInvalidDevice);
  OK(hipFree(small));
  EXPECT(hipFree(small) == hipErrorInvalidValue);
  EXPECT(hipMemset(small, 0, 4) == hipErrorInvalidValue);

  hipGraph_t graph;
  EXPECT(hipGraphCreate(&graph, 0) == hipErrorNotSupported);
  bounded<<<1, 256>>>(nullptr);
  EXPECT(std::strcmp(hipGetErrorName(hipGetLastError()), "hipErrorInvalidConfiguration") == 0);
}

void rounding_mode() {
  float* value = managed<float>(1);
  *value = 1;
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  bounded<<<1, 1>>>(value);
  EXPECT(std::fegetround() == FE_UPWARD && std::fetestexcept(FE_ALL_EXCEPT) == 0);
  EXPECT(*value == 1);
}

void threads() {
  int* out = managed<int>(128);
  const auto fill = [](int* half) {
    for (int turn = 0; turn <= 20; ++turn) iota<<<1, 64>>>(half, turn);
  };
  std::thread other(fill, out + 64);
  fill(out);
  other.join();
  EXPECT(out[63] == 83 && out[127] == 83);
}

void launch_at_exit() {
  std::atexit([] { iota<<<1, 64>>>(managed<int>(64), 0); });
  iota<<<1, 64>>>(managed<int>(64), 0);
}

void kernel_fault() {
  std::printf("before\n");
  iota<<<1, 64>>>(nullptr, 0);
  std::printf("after\n");
}

void device_calls() {
  const int expected[] = {0, 1, 1, 2, 3, 5, 8, 13};
  int* out = managed<int>(8);
  call_functions<<<1, 8>>>(out);
  OK(hipDeviceSynchronize());
  EXPECT(std::memcmp(out, expected, sizeof expected) == 0);
}

__global__ void insist(int value) { assert(value == 1); }

void assertion() { insist<<<1, 1>>>(2); }

extern "C" hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);  // Newer than HIP 5.2's header.

__device__ __noinline__ int depth_of(int n) {
  volatile int frame[64] = {1};
  return n == 0 ? 0 : depth_of(n - 1) + frame[0];
}

__global__ void recurse(int* out, int n) { *out = depth_of(n); }

// 200 frames of over 256 bytes are more than the default stack holds.
void stack_limit() {
  const auto stack = static_cast<hipLimit_t>(0);
  size_t bytes;
  OK(hipDeviceGetLimit(&bytes, stack));
  EXPECT(bytes == 16384);
  EXPECT(hipDeviceSetLimit(stack, size_t{1} << 32) == hipErrorInvalidValue);
  OK(hipDeviceSetLimit(stack, 100000));
  int* out = managed<int>(1);
  recurse<<<1, 1>>>(out, 200);
  OK(hipDeviceSynchronize());
  EXPECT(*out == 200);
}

void far_shuffle() { shuffle_down<<<1, 64>>>(managed<int>(64), 32); }

void overrun() {
  int* out = managed<int>(1);
  iota<<<64, 256>>>(out, 0);
  std::printf("within the page\n");
  iota<<<65, 256>>>(out, 0);
}

void ignored_launch_error() { reverse<<<1, 64, 1 << 20>>>(nullptr); }

void failure() {
  iota<<<1, 64>>>(managed<int>(64), 0);
  std::exit(7);
}

void killed() {
  OK(hipInit(0));
  std::raise(SIGTERM);
}

int main(int argc, char** argv) {
  SCENARIO(copies);
  SCENARIO(copies_2d);
  SCENARIO(copies_3d);
  SCENARIO(registered_memory);
  SCENARIO(block_sizes);
  SCENARIO(modules);
  SCENARIO(launches);
  SCENARIO(variables);
  SCENARIO(events);
  SCENARIO(properties);
  SCENARIO(handled_errors);
  SCENARIO(rounding_mode);
  SCENARIO(threads);
  SCENARIO(device_calls);
  SCENARIO(launch_at_exit);
  SCENARIO(kernel_fault);
  SCENARIO(ignored_launch_error);
  SCENARIO(assertion);
  SCENARIO(stack_limit);
  SCENARIO(overrun);
  SCENARIO(far_shuffle);
  SCENARIO(failure);
  SCENARIO(killed);
  return 8;
}
