// A sparse matrix times a vector, a work-item per row. A wave runs as long as its longest row, and gathers from `x`.
#include "sparse.h"

constexpr int kBlock = 256;

__global__ void spmv(const int* row_starts, const int* columns, const float* values, const float* x, float* y,
                     int rows) {
  const int row = global_index();
  if (row >= rows) return;
  float sum = 0;
  for (int entry = row_starts[row]; entry < row_starts[row + 1]; ++entry) sum += values[entry] * x[columns[entry]];
  y[row] = sum;
}

int main(int argc, char** argv) {
  int size = 1 << 16;
  parse_arguments(argc, argv, {{"--size", &size}});

  Random random;
  const SparsePattern pattern = random_pattern(size, random);
  const std::vector<float> values = random.floats(pattern.columns.size(), -1, 1), x = random.floats(size, -1, 1);

  DeviceArray<int> row_starts(pattern.row_starts), columns(pattern.columns);
  DeviceArray<float> device_values(values), device_x(x), y(size);
  spmv<<<blocks_for(size, kBlock), kBlock>>>(row_starts, columns, device_values, device_x, y, size);

  std::vector<float> expected(size);
  for (int row = 0; row < size; ++row) {
    for (int entry = pattern.row_starts[row]; entry < pattern.row_starts[row + 1]; ++entry) {
      expected[row] += values[entry] * x[pattern.columns[entry]];
    }
  }
  return verify("spmv", y.read(), expected, 1e-5);
}
