// Each kernel leaves 255 - ID in out[ID], by indexing an array from its end. `n` is 0.
#define KERNEL(name) kernel void name(global int* out, global int* in, int n)
#define ID ((int)get_local_id(0))
#define FILL_LDS       \
  local int tile[256]; \
  tile[ID] = ID;       \
  barrier(CLK_LOCAL_MEM_FENCE)
#define FILL_PRIVATE \
  int own[256];      \
  for (int i = 0; i < 256 + n; ++i) own[i] = i

KERNEL(lds) {
  FILL_LDS;
  out[ID] = tile[255 - ID];
}

KERNEL(lds_rows) {
  local short tile[16][16];
  tile[15 - ID / 16][15 - ID % 16] = 255 - ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ID] = ((local short*)tile)[255 - ID];
}

KERNEL(lds_in_a_loop) {
  FILL_LDS;
  int sum = 0;
  for (int i = ID; i < 256 + n; ++i) sum += tile[255 - i];
  out[ID] = sum - (255 - ID) * (254 - ID) / 2;
}

KERNEL(stack) {
  FILL_PRIVATE;
  out[ID] = own[255 - ID];
}

KERNEL(stack_in_a_loop) {
  FILL_PRIVATE;
  int sum = 0;
  for (int i = ID; i < 256 + n; ++i) sum += own[255 - i];
  out[ID] = sum - (255 - ID) * (254 - ID) / 2;
}

#if __OPENCL_C_VERSION__ >= 200
__attribute__((noinline)) int from_end(const int* array, long index) { return array[255 - index]; }

KERNEL(any_space) {
  FILL_LDS;
  FILL_PRIVATE;
  out[ID] = from_end(ID % 2 == 0 ? (const int*)tile : (const int*)own, ID);
}
#endif
