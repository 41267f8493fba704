// Something for each compiler option: scalar values, uniform branches around divergent ones, a tuple whose parts die
// at different times, and arms that both need many registers.
kernel void test(global float4* data) {
  const uint id = get_local_id(0);
  const uint group = get_group_id(0);
  const float16 scalars = ((global const float16*)data)[group];
  float4 sum = data[id];
  const float4 mostly_dead = data[id + 512];
  data[id + 768] = mostly_dead * sum;
  float4 kept[6];
#pragma unroll
  for (uint i = 0; i < 6; ++i) kept[i] = data[id + 64 * i + 64];
  if (id % 3 == 0) {
    float4 more[6];
#pragma unroll
    for (uint i = 0; i < 6; ++i) more[i] = data[(int)sum.x + 64 * i];
    for (uint step = 0; step <= id; ++step) {
#pragma unroll
      for (uint i = 0; i < 6; ++i) sum = sum * more[i] + sum.yzwx;
    }
    data[id + 1024] = sum;
  } else {
    for (uint step = 0; step <= id; ++step) {
#pragma unroll
      for (uint i = 0; i < 6; ++i) sum = sum * kept[i] - sum.wxyz;
    }
  }
  if (group == 1) {
    data[id + 2048] = sum;
    if (id % 2 == 0) data[id + 3072] = sum * sum;
  }
  data[id + 4096] = sum * mostly_dead.x;
  ((global float16*)data)[id + 2048] = scalars * sum.x;
}
