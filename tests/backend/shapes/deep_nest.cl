// Sixty-four nested regions, every eighth a loop: more saved masks than there are SGPRs. The array puts their slots
// beyond the reach of an instruction's offset.
#define IF(inner)            \
  if (depth > level) {       \
    ++level;                 \
    *sum = *sum + level;     \
    inner;                   \
    --level;                 \
    *sum = *sum * 3 + level; \
  } else {                   \
    *sum = *sum ^ id;        \
  }
#define LOOP(inner) \
  do {              \
    inner;          \
  } while (--*repeats > 0);
#define EIGHT(inner) LOOP(IF(IF(IF(IF(IF(IF(IF(inner))))))))

kernel void shape(global uint* restrict out, global const uint* restrict in, uint n) {
  const uint id = get_local_id(0), depth = in[id] % 64;
  volatile global uint* sum = out + 4 * id;
  volatile global int* repeats = (global int*)out + 4 * id + 1;
  volatile uint far[1100];
  far[depth + n] = id;
  *repeats = in[id] >> 8 & 15;
  uint level = 0;
  EIGHT(EIGHT(EIGHT(EIGHT(EIGHT(EIGHT(EIGHT(EIGHT())))))))
  sum[2] = far[depth + n];
}
