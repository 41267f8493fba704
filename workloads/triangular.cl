// The lower triangle of a column-major matrix times a vector.
kernel void triangular(global const float* matrix, global const float* x, global float* y, int n) {
  const int row = get_global_id(0);
  float sum = 0;
  for (int column = 0; column < n; ++column) {
    if (column <= row) sum += matrix[column * n + row] * x[column];
  }
  y[row] = sum;
}
