// A cascade of 64 tests, unrolled. A window stops at the first score that reaches its limit, and records that score.
#define STAGES 64

kernel void cascade(global const uint* restrict scores, global uint* restrict stopped_at) {
  const uint column = get_group_id(0), columns = get_num_groups(0);
  const uint limit = get_local_id(0) * columns + column;
  uint score = 0;
#pragma unroll
  for (uint stage = 0; stage < STAGES; ++stage) {
    score = scores[column * STAGES + stage] / STAGES + stage * columns;
    if (score >= limit) break;
  }
  stopped_at[limit] = score;
}
