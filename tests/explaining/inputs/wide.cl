// Keeps 96 sums in registers.
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void wide(global float* data, int steps) {
  float sums[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) sums[i] = data[get_global_id(0)] + i;
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < 96; ++i) sums[i] = sums[i] * 0.5f + sums[(i + 1) % 96];
  }
  data[get_global_id(0)] = sums[0];
}
