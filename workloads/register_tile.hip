// Multiplies matrices with a 12 by 12 tile of the result in each work-item's registers, so it wants over 128 VGPRs.
#include "workload.h"

constexpr int kTile = 12;
constexpr int kSide = 8;  // Work-items along each side of a work-group.
constexpr int kPanel = kTile * kSide;

// Without launch bounds, the compiler would have to leave room for 1,024 work-items, and stop at 128 VGPRs.
__global__ void __launch_bounds__(kSide* kSide)
    register_tile(const float* a, const float* b, float* c, int size, int depth) {
  const int first_row = blockIdx.y * kPanel + threadIdx.y;
  const int first_column = blockIdx.x * kPanel + threadIdx.x;

  float sums[kTile][kTile] = {};
  for (int k = 0; k < depth; ++k) {
    float from_b[kTile];
#pragma unroll
    for (int j = 0; j < kTile; ++j) from_b[j] = b[k * size + first_column + j * kSide];
#pragma unroll
    for (int i = 0; i < kTile; ++i) {
      const float from_a = a[(first_row + i * kSide) * depth + k];
#pragma unroll
      for (int j = 0; j < kTile; ++j) sums[i][j] += from_a * from_b[j];
    }
  }

#pragma unroll
  for (int i = 0; i < kTile; ++i) {
    float* row = c + (first_row + i * kSide) * size + first_column;
#pragma unroll
    for (int j = 0; j < kTile; ++j) row[j * kSide] = sums[i][j];
  }
}

int main(int argc, char** argv) {
  int size = 8 * kPanel, depth = 32;
  parse_arguments(argc, argv, {{"--size", &size}, {"--depth", &depth}});
  require(size % kPanel == 0, "--size must be a multiple of 96");
  require(size <= 32768 && depth <= 32768, "--size and --depth must be at most 32768");

  Random random;
  const std::vector<float> a = random.floats(size * depth, -1, 1), b = random.floats(depth * size, -1, 1);
  DeviceArray<float> device_a(a), device_b(b), device_c(size * size);

  register_tile<<<dim3(size / kPanel, size / kPanel), dim3(kSide, kSide)>>>(device_a, device_b, device_c, size, depth);
  return verify("register_tile", device_c.read(), multiply_on_cpu(a, b, size, depth, size), 1e-4);
}
