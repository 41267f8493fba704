typedef struct {
  char tag;
  double weight;
} Item;

// Writes each kind of argument to `out`, by way of both LDS arrays.
kernel void arguments(global double* out, local double* first, char c, ulong big, float f, float2 v, Item item,
                      local double* second) {
  const double values[] = {c, big >> 60, f, v.x, v.y, item.tag, item.weight};
  const int i = get_local_id(0);
  first[i] = values[i];
  second[i] = 100;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[6 - i] = first[6 - i] + second[6 - i];
}
