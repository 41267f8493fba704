#define TILE 16

// c = a * b, where a is m by k and b is k by n.
kernel void matmul(global const float* a, global const float* b, global float* c, int n, int k) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < k; first += TILE) {
    a_tile[y][x] = a[row * k + first + x];
    b_tile[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
