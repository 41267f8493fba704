// llvm-project 111496: deeply nested divergent ifs with both register files over budget, so that the saved EXEC is
// itself spilled.
#define LEVEL(k, inner)                  \
  if ((x >> 2 * k & 3) + (id & 1) > 0) { \
    *sum = *sum + vectors[k];            \
    inner;                               \
    *sum = *sum * 3 + scalars[k];        \
  }
#define FOUR_LEVELS(k, inner) LEVEL((k), LEVEL((k + 1), LEVEL((k + 2), LEVEL((k + 3), inner))))

kernel void shape(global uint* restrict out, global const uint* restrict in, uint n) {
  const uint id = get_local_id(0), x = in[id];
  const uint16 vectors = vload16(0, in + id), scalars = vload16(n, in);
  volatile global uint* sum = out + 4 * id;
  uint mixed = 0;
  for (uint k = 0; k < 16; ++k) mixed ^= vectors[k] + scalars[k];
  sum[1] = mixed;
  FOUR_LEVELS(0, FOUR_LEVELS(4, FOUR_LEVELS(8, FOUR_LEVELS(12, ))))
}
