// Sums a sliding window along rows, through tiles in LDS. The guards allow any size of work-group; this one has the
// tile's.
#define TILE 64
#define WINDOW 16

__attribute__((reqd_work_group_size(TILE, 1, 1))) kernel void box_filter(global const int* restrict in,
                                                                         global int* restrict out, uint tiles) {
  local int tile[TILE + WINDOW];
  const uint lane = get_local_id(0);
  for (uint first = get_group_id(0) * tiles * TILE; first < (get_group_id(0) + 1) * tiles * TILE; first += TILE) {
    if (lane < TILE) tile[lane] = in[first + lane];
    if (lane < WINDOW) tile[TILE + lane] = in[first + TILE + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < TILE) {
      int sum = 0;
      for (uint k = 0; k < WINDOW; ++k) sum += tile[lane + k];
      out[first + lane] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
