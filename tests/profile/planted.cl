// Each kernel has one fault, on the line whose comment names the kernel. Names such as <script> and "quotes" are text.

kernel void divergent_branch(global float* data) {
  const int i = get_global_id(0);
  float x = data[i];
  if (i % 16 == 0) {  // divergent_branch
#pragma unroll
    for (int step = 0; step < 200; ++step) x = x * x + 0.25f;
  }
  data[i] = x;
}

kernel void divergent_loop(global float* data) {
  const int i = get_global_id(0);
  float x = data[i];
  for (int trip = 0; trip < (i % 64 == 0 ? 12 : 1); ++trip) {  // divergent_loop
#pragma unroll
    for (int step = 0; step < 40; ++step) x = x * x + 0.25f;
  }
  data[i] = x;
}

kernel void uncoalesced_access(global float* data) {
  const int i = get_global_id(0);
  const float near = data[i];
  const float far = data[i * 32];  // uncoalesced_access
  data[i] = near + far;
}

// A wave reads each tile by columns, which needs no more lines than reading it by rows.
kernel void scattered_lanes(global float* data) {
  const int lane = get_local_id(0) % 64;
  float sum = 0;
  for (int tile = 0; tile < 16; ++tile) sum += data[tile * 64 + lane % 8 * 8 + lane / 8];  // scattered_lanes
  data[get_global_id(0)] = sum;
}

kernel void bank_conflict(global float* data) {
  local volatile float tile[64 * 32];
  const int i = get_local_id(0);
  float sum = 0;
  for (int column = 0; column < 16; ++column) {
    sum += tile[column * 64 + i % 64];
    sum += tile[i % 64 * 32 + column];  // bank_conflict
  }
  data[get_global_id(0)] = sum;
}

// The chain of loads after the peak needs few registers, but waits with only the waves that the peak allows.
kernel void register_pressure(global volatile float* data) {
  const int i = get_global_id(0);
  float held[160];
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 160; ++k) held[k] = data[k];  // register_pressure
#pragma unroll
  for (int k = 159; k >= 0; --k) sum = sum * sum + held[k];
  for (int step = 0; step < 8; ++step) sum += data[i + (int)sum];
  data[i] = sum;
}
