// The tests know this file's names, sizes and line numbers.
__constant int table[4] = {1, 2, 3, 4};
__global int counter = 3;
__global int* __global pointer = &counter;
__global int zeros[100];

__attribute__((noinline)) int scale(int x) { return x * table[x & 3]; }

__kernel __attribute__((reqd_work_group_size(64, 2, 1))) void first(__global int* out, __local int* dynamic, int n) {
  __local int shared[96];
  shared[n] = n;
  dynamic[n] = n;
  out[__builtin_amdgcn_workitem_id_y()] = scale(n) + *pointer + zeros[n] + dynamic[3] + shared[5];
}

__kernel void second(__global int* out) { out[0] = __builtin_amdgcn_workgroup_id_z(); }
