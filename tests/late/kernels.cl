// LLVM's code for these has every kind of counter and most kinds of hazard.
#define ID (__builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x())

__kernel void divide(__global double* wide, __global float* narrow, __global long* whole) {
  const uint id = ID;
  wide[id] = wide[id] / wide[id + 1] + __builtin_sqrt(wide[id + 2]);
  narrow[id] = __builtin_amdgcn_exp2f(narrow[id]) + __builtin_sqrtf(narrow[id + 7]);
  whole[id] = whole[id] / whole[id + 3];
}

__kernel void gather(__global const int* starts, __global const int* columns, __global const float4* values,
                     __global float4* out) {
  const uint id = ID;
  float4 sum = out[id];
  for (int i = starts[id]; i < starts[id + 1]; ++i) {
    const float4 value = values[columns[i]];
    if (value.x < 0) continue;
    if (value.y > 100) break;
    sum += value;
    out[i] = sum;
  }
  out[id] = sum;
}

__kernel void tiles(__global const float* in, __global float* out, __constant float* weights, int count) {
  __local float tile[512];
  const uint lane = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    tile[lane] = in[i * 256 + lane];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    for (int j = 0; j < 24; ++j) sum += tile[lane + 7 * j] * weights[i + j];
    __builtin_amdgcn_s_barrier();
  }
  out[ID] = sum;
}

__kernel void lanes(__global int* data, int use_lds) {
  __local int shared[256];
  int* either = use_lds ? (int*)shared : (int*)data;
  int value = either[ID % 256] + 1;
  value += __builtin_amdgcn_update_dpp(0, value, 0x111, 0xF, 0xF, false);
  value += __builtin_amdgcn_readlane(value, __builtin_amdgcn_readfirstlane(value * 3) & 63);
  value += __builtin_amdgcn_ds_bpermute(value * 4, value);
  value = __builtin_amdgcn_sdot4(value, value + 1, value, false) * 5;
  either[value & 255] = __atomic_fetch_add(data, value, __ATOMIC_RELAXED);
}

__kernel void stack(__global int* data, int count) {
  int items[100];
  for (int i = 0; i < 100; ++i) items[i] = data[i + ID];
  for (int i = 0; i < count; ++i) items[data[i] % 100] += items[i % 100];
  data[ID] = items[count];
}

__kernel void matrix(__global const float* in, __global float4* out, int count) {
  float4 sum = out[ID];
  for (int i = 0; i < count; ++i) {
    sum = __builtin_amdgcn_mfma_f32_4x4x1f32(in[ID + i], in[i], sum, 0, 0, 0);
    sum = __builtin_amdgcn_mfma_f32_16x16x4f32(sum.x, sum.y + 1, sum, 0, 0, 0);
  }
  out[ID] = sum;
}
