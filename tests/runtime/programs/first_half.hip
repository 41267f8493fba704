// With second_half.hip: a program of two files, each with a static kernel of the same name.
#include <hip/hip_runtime.h>

int second_half(int* value);

static __global__ void step(int* value) { *value += ADDEND; }

int main() {
  int* value = nullptr;
  if (hipMallocManaged(&value, sizeof *value) != hipSuccess) return 1;
  *value = 1;
  step<<<1, 1>>>(value);
  std::printf("%d\n", second_half(value));
}
