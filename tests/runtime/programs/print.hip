#include <hip/hip_runtime.h>

__global__ void print(int small, float third, long big, const char* text, const char* format) {
  printf("a:,%d|%*.2f|%c|%ld|%x|%-5s|100%%|%s\n", small, 7, third, 'x', big, 0xFF, "left", text);
  printf(format, 7);
}

int main() {
  const char strings[] = "text\0%d from a variable\n";
  char* on_device = nullptr;
  if (hipMalloc(&on_device, sizeof strings) != hipSuccess) return 1;
  if (hipMemcpy(on_device, strings, sizeof strings, hipMemcpyHostToDevice) != hipSuccess) return 1;
  print<<<1, 1>>>(-3, 1.0f / 3, -5000000000, on_device, on_device + 5);
  printf("host\n");
}
