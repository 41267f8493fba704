// Each scenario, named by the argument, waits for something. Those that get it return 0.
#include <hip/hip_runtime.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#pragma clang diagnostic ignored "-Wunused-result"

using Flag = volatile unsigned;

__global__ void await(Flag* flag) {
  while (*flag == 0) {  // await
  }
}

__global__ void print_and_await(Flag* flag) {
  printf("group %u waits\n", blockIdx.x);
  while (*flag == 0) {
  }
}

__global__ void await_stack_or_flag(Flag* flag, unsigned lane) {
  Flag own[4] = {};
  Flag* watched = threadIdx.x == lane ? &own[lane] : flag;
  while (*watched == 0) {
  }
}

__global__ void set(Flag* flag) { *flag = 1; }

// Two of these count to 100 in turns.
__global__ void rally(Flag* count, unsigned first) {
  for (unsigned next = first; next < 100; next += 2) {
    while (*count != next) {
    }
    *count = next + 1;
  }
}

__global__ void count_for_ever(Flag* count) {
  while (true) *count = *count + 1;
}

void say_ready() {
  std::puts("ready");
  std::fflush(stdout);
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  const auto soon = [](auto step) { return std::thread([=] { usleep(300'000), step(); }); };
  if (is("before_any_call")) say_ready(), pause();
  if (is("own_handler")) std::signal(SIGINT, [](int) {});

  unsigned* flag = nullptr;
  unsigned* pinned = nullptr;
  hipMalloc(&flag, 4);
  const auto stream = [] {
    hipStream_t made;
    hipStreamCreateWithFlags(&made, hipStreamNonBlocking);
    return made;
  };

  if (is("nobody") || is("no_wait") || is("joined")) {
    if (is("joined")) {
      std::thread([&] { await<<<1, 64>>>(flag), hipDeviceSynchronize(); }).join();
    }
    await<<<1, 64>>>(flag);
    if (is("no_wait")) return 0;
  } else if (is("last_words")) {
    print_and_await<<<2, 1>>>(flag);
  } else if (is("stack_or_flag")) {
    await_stack_or_flag<<<1, 64>>>(flag, 0);
  } else if (is("later_stream")) {
    await<<<1, 64>>>(flag);
    set<<<1, 1, 0, stream()>>>(flag);
  } else if (is("later_copy")) {
    await<<<1, 64>>>(flag);
    hipMemsetAsync(flag, 1, 4, stream());
  } else if (is("rally")) {
    rally<<<1, 1, 0, stream()>>>(flag, 0);
    rally<<<1, 1, 0, stream()>>>(flag, 1);
  } else if (is("thread_calls")) {
    await<<<1, 64, 0, stream()>>>(flag);
    soon([=] { set<<<1, 1, 0, stream()>>>(flag); }).detach();
  } else if (is("host_writes") || is("thread_writes")) {
    hipHostMalloc(&pinned, 4);
    if (is("thread_writes")) soon([=] { *static_cast<Flag*>(pinned) = 1; }).detach();
    await<<<1, 64>>>(pinned);
    if (is("host_writes")) *static_cast<Flag*>(pinned) = 1;
  } else if (is("registered")) {
    static unsigned word;
    hipHostRegister(&word, 4, 0);
    await<<<1, 64>>>(&word);
    soon([] { *static_cast<Flag*>(&word) = 1; }).detach();
  } else if (is("in_kernel") || is("own_handler")) {
    hipHostMalloc(&pinned, 4);
    set<<<1, 1>>>(flag);
    std::thread([=] {
      while (*static_cast<Flag*>(pinned) < 100) usleep(1000);
      say_ready();
    }).detach();
    count_for_ever<<<1, 1>>>(pinned);
  } else if (is("between_launches") || is("holds_the_report_up")) {
    set<<<1, 1>>>(flag);
    if (is("holds_the_report_up")) flockfile(stderr);
    say_ready();
    while (true) pause();
  } else if (is("prints")) {
    set<<<1, 1>>>(flag);
    std::puts("an answer");
  } else if (is("first_thread_ends")) {
    set<<<1, 1>>>(flag);
    pthread_exit(nullptr);
  }
  return hipDeviceSynchronize();
}
