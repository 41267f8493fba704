// Streams, events and callbacks.
#include <sys/mman.h>

#include <atomic>
#include <thread>
#include <vector>

#include "scenarios.h"

// Takes longer the more `steps` there are, and then appends a digit to the number.
__global__ void append(int* number, int digit, int steps) {
  for (int i = 0; i < steps; ++i) __builtin_amdgcn_s_sleep(10);
  *number = *number * 10 + digit;
}

__global__ void meet(int* mine, int* other) {
  atomicExch(mine, 1);
  while (atomicAdd(other, 0) == 0) __builtin_amdgcn_s_sleep(1);
}

constexpr int kLong = 200;

hipStream_t new_stream(unsigned flags = hipStreamDefault) {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

hipEvent_t recorded(hipStream_t stream) {
  hipEvent_t event;
  OK(hipEventCreate(&event));
  OK(hipEventRecord(event, stream));
  return event;
}

template <class Work>
float microseconds(const Work& work) {
  const hipEvent_t start = recorded(nullptr);
  work();
  const hipEvent_t stop = recorded(nullptr);
  float milliseconds;
  OK(hipEventSynchronize(stop));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  return 1000 * milliseconds;
}

// Prints the times of a kernel, of a copy, of two kernels in one stream and in two, and of a kernel beside the copy.
void overlap() {
  const hipStream_t a = new_stream(), b = new_stream();
  constexpr size_t kBytes = 4 << 20;
  int* numbers = managed<int>(1024);
  void *pinned, *buffer;
  OK(hipHostMalloc(&pinned, kBytes));
  OK(hipMalloc(&buffer, kBytes));
  const auto kernel = [&](hipStream_t stream) { append<<<1, 1, 0, stream>>>(numbers + 512 * (stream == a), 0, kLong); };
  const auto copy = [&] { OK(hipMemcpyAsync(buffer, pinned, kBytes, hipMemcpyHostToDevice, b)); };
  std::printf("%f ", microseconds([&] { kernel(a); }));
  std::printf("%f ", microseconds(copy));
  std::printf("%f ", microseconds([&] { kernel(a), kernel(a); }));
  std::printf("%f ", microseconds([&] { kernel(a), kernel(b); }));
  std::printf("%f\n", microseconds([&] { kernel(a), copy(); }));
}

void kernels_meet() {
  int* flags = managed<int>(2);
  meet<<<1, 1, 0, new_stream()>>>(flags, flags + 1);
  meet<<<1, 1, 0, new_stream()>>>(flags + 1, flags);
  OK(hipDeviceSynchronize());
}

// In each pair the first kernel is the slower, so only a rule can make it append first.
void ordering() {
  const hipStream_t a = new_stream(), b = new_stream(), apart = new_stream(hipStreamNonBlocking);
  int* number = managed<int>(1);
  const auto result = [&](hipStream_t first, hipStream_t second, bool by_event = false) {
    *number = 0;
    append<<<1, 1, 0, first>>>(number, 1, kLong);
    if (by_event) OK(hipStreamWaitEvent(second, recorded(first), 0));
    append<<<1, 1, 0, second>>>(number, 2, 0);
    OK(hipDeviceSynchronize());
    return *number;
  };
  std::printf("%d %d %d %d ", result(a, a), result(a, b, true), result(a, nullptr), result(nullptr, a));
  std::printf("%d %d %d ", result(a, b), result(apart, nullptr), result(nullptr, apart));
  std::printf("%d\n", result(hipStreamPerThread, a));
}

void copies_keep_their_place() {
  const hipStream_t stream = new_stream();
  int *number, *pinned, pageable = 4;
  OK(hipMallocAsync(reinterpret_cast<void**>(&number), sizeof(int), stream));
  OK(hipHostMalloc(&pinned, sizeof(int)));
  OK(hipMemcpyAsync(number, &pageable, sizeof(int), hipMemcpyHostToDevice, stream));
  pageable = 0;
  append<<<1, 1, 0, stream>>>(number, 2, kLong);
  OK(hipMemcpyAsync(pinned, number, sizeof(int), hipMemcpyDeviceToHost, stream));
  OK(hipMemsetAsync(number, 0, sizeof(int), stream));
  append<<<1, 1, 0, stream>>>(number, 7, 0);
  OK(hipMemcpyAsync(&pageable, number, sizeof(int), hipMemcpyDeviceToHost, stream));
  EXPECT(*pinned == 42 && pageable == 7);
  append<<<1, 1, 0, stream>>>(number, 1, 0);
  OK(hipFreeAsync(number, stream));
  OK(hipStreamDestroy(stream));
}

void polling() {
  const hipStream_t stream = new_stream();
  int* number = managed<int>(1);
  append<<<1, 1, 0, stream>>>(number, 1, kLong);
  const hipEvent_t first = recorded(stream);
  append<<<1, 1, 0, stream>>>(number, 2, kLong);
  int polls = 0;
  while (hipEventQuery(first) == hipErrorNotReady) ++polls;
  EXPECT(*number == 1);
  while (hipStreamQuery(stream) == hipErrorNotReady) ++polls;
  EXPECT(*number == 12);
  OK(hipGetLastError());
  std::printf("%d\n", polls);
}

void callbacks() {
  const hipStream_t stream = new_stream();
  int* number = managed<int>(1);
  append<<<1, 1, 0, stream>>>(number, 1, kLong);
  OK(hipLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) *= 5; }, number));
  append<<<1, 1, 0, stream>>>(number, 2, 0);
  OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void* data) { ++*static_cast<int*>(data); }, number, 0));
  OK(hipStreamSynchronize(stream));
  EXPECT(*number == 53);
}

std::atomic<bool> signalled;

void callback_holds_its_stream() {
  const hipStream_t held = new_stream(), other = new_stream();
  int* number = managed<int>(1);
  OK(hipLaunchHostFunc(
      held,
      [](void*) {
        while (!signalled) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      },
      nullptr));
  append<<<1, 1, 0, held>>>(number, 2, 0);
  append<<<1, 1, 0, other>>>(number, 1, 0);
  OK(hipStreamSynchronize(other));
  EXPECT(hipStreamQuery(held) == hipErrorNotReady);
  signalled = true;
  OK(hipStreamSynchronize(held));
  EXPECT(*number == 12);
}

void host_waits_without_a_call() {
  const hipStream_t stream = new_stream();
  int* number = managed<int>(1);
  append<<<1, 1, 0, stream>>>(number, 1, 0);
  OK(hipLaunchHostFunc(stream, [](void*) { signalled = true; }, nullptr));
  while (!signalled) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT(*number == 1);
}

void callback_exits() {
  OK(hipLaunchHostFunc(new_stream(), [](void*) { std::exit(0); }, nullptr));
  OK(hipDeviceSynchronize());
  std::abort();
}

void threads_with_streams() {
  int* numbers = managed<int>(4);
  std::vector<std::thread> threads;
  for (int* number = numbers; number < numbers + 4; ++number) {
    threads.emplace_back([=] {
      for (int digit = 1; digit <= 5; ++digit) append<<<1, 1, 0, hipStreamPerThread>>>(number, digit, 5 - digit);
      OK(hipStreamSynchronize(hipStreamPerThread));
      EXPECT(*number == 12345);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

__global__ void answer(volatile int* flags) {
  flags[1] = 1;
  while (flags[0] == 0) __builtin_amdgcn_s_sleep(1);
  flags[1] = flags[0] + 1;
}

// First the host sets the flag at once, and then only when it has seen that the kernel is running.
void kernel_waits_for_host() {
  int* pinned;
  OK(hipHostMalloc(&pinned, 2 * sizeof(int)));
  volatile int* flags = pinned;
  for (const bool when_running : {false, true}) {
    flags[0] = flags[1] = 0;
    answer<<<1, 1>>>(flags);
    const hipEvent_t after = recorded(nullptr);
    while (when_running && flags[1] == 0) EXPECT(hipEventQuery(after) == hipErrorNotReady);
    flags[0] = 41;
    OK(hipEventSynchronize(after));
    EXPECT(flags[1] == 42);
  }
}

void registered_memory_is_gone_at_exit() {
  constexpr size_t kBytes = 4096;
  const hipStream_t stream = new_stream();
  void* host = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  OK(hipHostRegister(host, kBytes, hipHostRegisterMapped));
  append<<<1, 1, 0, stream>>>(static_cast<int*>(host), 1, 0);
  OK(hipMemcpyAsync(host, managed<char>(kBytes), kBytes, hipMemcpyDefault, stream));
  OK(hipMemsetAsync(host, 0, kBytes, stream));
  munmap(host, kBytes);
}

void never_waits() { append<<<1, 1, 0, new_stream()>>>(managed<int>(1), 1, 0); }

int main(int argc, char** argv) {
  SCENARIO(overlap);
  SCENARIO(kernels_meet);
  SCENARIO(ordering);
  SCENARIO(copies_keep_their_place);
  SCENARIO(polling);
  SCENARIO(callbacks);
  SCENARIO(callback_holds_its_stream);
  SCENARIO(host_waits_without_a_call);
  SCENARIO(callback_exits);
  SCENARIO(threads_with_streams);
  SCENARIO(kernel_waits_for_host);
  SCENARIO(registered_memory_is_gone_at_exit);
  SCENARIO(never_waits);
  return 8;
}
