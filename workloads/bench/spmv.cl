// y = A * x, with A in ELLPACK form: entry j of every row is stored together.
kernel void spmv(global const int* columns, global const float* values, global const float* x, global float* y,
                 int rows, int per_row) {
  const int row = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < per_row; ++j) sum += values[j * rows + row] * x[columns[j * rows + row]];
  y[row] = sum;
}
