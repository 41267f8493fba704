// Runs the case that its first argument names. A second argument plants the fault, on the line that names the case.
#include <hip/hip_runtime.h>

#include <string_view>

__device__ int table[10];

__global__ void fill(int* data, int count) {
  if (static_cast<int>(threadIdx.x) < count) data[threadIdx.x] = 1;  // overrun freed
}

__global__ void fill_table(int count) {
  if (static_cast<int>(threadIdx.x) < count) table[threadIdx.x] = 1;  // variable
}

alignas(16) __device__ int seven[7];

// Both load the last three elements as four, which is a fault only if the fourth is used.
__global__ void sum_quads(int* out, bool uses_fourth) {
  const int4 quad = reinterpret_cast<int4*>(seven)[threadIdx.x % 2];  // wide_variable
  out[threadIdx.x] = quad.x + quad.y + quad.z + quad.w * uses_fourth;
}

__global__ void sum_quad(int* out, int index, bool uses_fourth) {
  const int4 quad = reinterpret_cast<int4*>(seven)[index];  // wide_uniform_variable
  out[threadIdx.x] = quad.x + quad.y + quad.z + quad.w * uses_fourth;
}

__global__ void reverse(int* out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = threadIdx.x;  // dynamic_lds
  __syncthreads();
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

// An atomic load or store is a plain instruction. This one looks once, so it is no polling loop either.
__global__ void publish(int* out, bool ignores_flag) {
  __shared__ int flag, data;
  if (threadIdx.x == 0) flag = data = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    data = 7;
    __hip_atomic_store(&flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
  if (threadIdx.x < 64) return;
  if (ignores_flag || __hip_atomic_load(&flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) != 0) {
    out[threadIdx.x] = data;  // flag
  }
}

__device__ void wait_if(bool waits) {
  if (waits) __syncthreads();  // barrier
}

__global__ void meet(int count) { wait_if(static_cast<int>(threadIdx.x) < count); }

__global__ void leave_early(int* out) {
  const unsigned id = threadIdx.x;
  if (id >= 100) return;
  __syncthreads();
  out[id] = 1;
}

__global__ void add(int* to, const int* from) { to[blockIdx.x * 64 + threadIdx.x] += from[threadIdx.x * 32]; }

int* allocate(size_t count) {
  int* data = nullptr;
  if (hipMalloc(&data, count * sizeof(int)) != hipSuccess) std::abort();
  return data;
}

int main(int count, char** arguments) {
  const std::string_view name = arguments[1];
  const int planted = count - 2;
  int* data = allocate(100);
  if (name == "overrun") fill<<<1, 128>>>(data, 100 + planted);
  if (name == "variable") fill_table<<<1, 64>>>(10 + planted);
  if (name == "wide_variable") sum_quads<<<1, 64>>>(data, planted != 0);
  if (name == "wide_uniform_variable") sum_quad<<<1, 64>>>(data, 1, planted != 0);
  if (name == "dynamic_lds") reverse<<<1, 100, 400 - planted>>>(data);
  if (name == "flag") publish<<<1, 100>>>(data, planted != 0);
  if (name == "barrier") leave_early<<<1, 256>>>(data);
  if (name == "barrier") meet<<<1, 128>>>(planted != 0 ? 32 : 128);
  if (name == "freed") {
    if (hipFree(data) != hipSuccess) return 1;
    int* next = allocate(100);
    fill<<<1, 128>>>(planted != 0 ? data : next, 100);
  }
  // Each buffer finds the last one's lines in the caches.
  for (int round = 0; name == "reuse" && round < 4; ++round) {
    int* from = allocate(2048);
    int* to = allocate(4096);
    if (round % 2 == 0 && hipMemset(from, 1, 4096) != hipSuccess) return 1;
    add<<<64, 64>>>(to, from);
    if (hipFree(from) != hipSuccess || hipFree(to) != hipSuccess) return 1;
  }
  return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
