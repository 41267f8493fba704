// A long row of early exits, with a sum, a scalar and a pair carried through them.
#define STEP                                                            \
  if (key == k) break;                                                  \
  scalar = scalar * 3 + in[k];                                          \
  sum += (*(volatile global const uint*)&in[id + k] ^ scalar) + pair.x; \
  pair = k == 3 ? *(volatile global const uint2*)&in[2 * id] : pair.yx; \
  ++k;
#define FOUR(steps) steps steps steps steps

kernel void shape(global uint* restrict out, global const uint* restrict in, uint n) {
  const uint id = get_local_id(0);
  for (uint round = 0; round < n; ++round) {
    const uint key = (in[id] + round) % 35;
    uint sum = id + round, scalar = n, k = 0;
    uint2 pair = 0;
    do {
      FOUR(FOUR(STEP STEP))
    } while (false);
    out[4 * id] += sum;
    out[4 * id + 1] = k;
  }
}
