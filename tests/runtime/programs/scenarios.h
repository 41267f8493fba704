// What the test programs share. A program's first argument names a scenario.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EXPECT(condition) \
  if (!(condition)) std::printf("line %d: %s\n", __LINE__, #condition), std::exit(9)
#define OK(call) EXPECT((call) == hipSuccess)
#define SCENARIO(name) \
  if (argc >= 2 && std::strcmp(argv[1], #name) == 0) return name(), 0

template <class T>
T* managed(size_t count) {
  T* pointer = nullptr;
  OK(hipMallocManaged(&pointer, count * sizeof(T)));
  return pointer;
}
